// Saves what a plot's panel shows, as one SVG or PNG file.
import { save } from "./dom.js";

const PNG_SCALE = 3;
const LABEL_PIXELS = 20;

// `views` go from top to bottom, and each has the data and layout of a graph, and maybe a label.
export async function savePicture(Plotly, views, filename, format) {
  const { width, paper_bgcolor: paper, font } = views[0].layout;
  const pieces = [];
  let height = 0;
  for (const { data, layout, label } of views) {
    if (label) pieces.push(`<text x="4" y="${(height += LABEL_PIXELS) - 5}" fill="${font.color}">${label}</text>`);
    // The page's own typeface is not in the file, so the margins must be measured without it.
    const portable = { ...layout, font: { ...font, family: "Arial, Helvetica, sans-serif" } };
    const url = await Plotly.toImage({ data, layout: portable }, { format: "svg", width, height: layout.height });
    pieces.push(`<g transform="translate(0 ${height})">${decodeURIComponent(url.slice(url.indexOf(",") + 1))}</g>`);
    height += layout.height;
  }
  const frame = `xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif"`;
  const text = `<svg ${frame}><rect width="100%" height="100%" fill="${paper}"/>${pieces.join("")}</svg>`;
  const svg = new Blob([text], { type: "image/svg+xml" });
  save(`${filename}.${format}`, format === "svg" ? svg : await toPng(svg, width, height));
}

async function toPng(svg, width, height) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: PNG_SCALE * width, height: PNG_SCALE * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
