// Streamlit sends this file with every reply, so it only fetches the rest.
// Streamlit's own script tells where the app is served from, behind any proxy.
const root = new URL("../../", document.querySelector('script[src*="static/js/"]').src);
const board = import(new URL("esncore/board.js", root));

export default async function (component) {
  (await board).mount(component);
}
