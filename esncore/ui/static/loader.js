// Streamlit runs this for each page. It finds where the app is served from, and loads the rest.
export default async function ({ data: page, parentElement }) {
  const folder = location.pathname.replace(/\/$/, "").replace(new RegExp(`/${page}$`), "");
  window.esncoreRoot ??= new URL(`${folder}/`, location.origin);
  const { mount } = await import(new URL("_esncore/host/host.js", window.esncoreRoot));
  mount(page, parentElement);
}
