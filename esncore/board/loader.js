// Imports `entry` from `texts`, which holds modules and style sheets by path; see front_end.py.
// Each file becomes a blob, and the paths that it names become the addresses of their blobs.
function load(texts, entry) {
  const urls = {};
  function urlOf(path) {
    if (path in urls) return urls[path];
    const text = texts[path].replace(/"(\.\.?\/[\w./-]+)"/g, (quoted, relative) => {
      const named = new URL(relative, `file:///${path}`).pathname.slice(1);
      return named in texts ? `"${urlOf(named)}"` : quoted;
    });
    const type = path.endsWith(".css") ? "text/css" : "text/javascript";
    const name = path.endsWith(".js") ? `\n//# sourceURL=/_esncore/${path}` : ""; // for stack traces
    return (urls[path] = URL.createObjectURL(new Blob([text, name], { type })));
  }
  return import(urlOf(entry));
}
