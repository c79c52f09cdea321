// plotly.js as the server's Python package ships it; nothing comes from another host.
export const plotlyLoaded = new Promise((resolve, reject) => {
  const script = document.createElement("script");
  script.src = new URL("plotly/plotly.min.js", import.meta.url);
  script.onload = () => resolve(window.Plotly);
  script.onerror = reject;
  document.head.append(script);
});
