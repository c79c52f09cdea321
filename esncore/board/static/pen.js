// The strokes that the network's blocks and links are drawn with.
export const [NEGATIVE, POSITIVE] = ["#1f8ad6", "#f08a1d"];
const GLOW_PIXELS = 64;

export function stroke(pen, color, width, alpha, trace) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, globalAlpha: alpha });
  pen.beginPath();
  trace();
  pen.stroke();
}

export function line(pen, points, color, width, alpha = 1) {
  stroke(pen, color, width, alpha, () => points.forEach((point) => pen.lineTo(...point)));
}

export function dot(pen, [x, y], radius, color, alpha = 1) {
  Object.assign(pen, { fillStyle: color, globalAlpha: alpha });
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function ring(pen, [x, y], radius, color, width, alpha = 1) {
  stroke(pen, color, width, alpha, () => pen.arc(x, y, radius, 0, 2 * Math.PI));
}

const glows = new Map();

// A gradient is slow to fill, so each colour's glow is drawn once and then copied.
export function glow(pen, [x, y], radius, color, alpha) {
  if (!glows.has(color)) {
    const [sprite, middle] = [new OffscreenCanvas(GLOW_PIXELS, GLOW_PIXELS).getContext("2d"), GLOW_PIXELS / 2];
    sprite.fillStyle = sprite.createRadialGradient(middle, middle, 0, middle, middle, middle);
    for (const [at, opacity] of [[0.3, "c0"], [0.6, "38"], [1, "00"]]) sprite.fillStyle.addColorStop(at, color + opacity);
    sprite.fillRect(0, 0, GLOW_PIXELS, GLOW_PIXELS);
    glows.set(color, sprite.canvas.transferToImageBitmap());
  }
  pen.globalAlpha = alpha;
  pen.drawImage(glows.get(color), x - radius, y - radius, 2 * radius, 2 * radius);
}

export const between = (a, b, share) => a.map((at, i) => at + share * (b[i] - at));

// A point of the Bézier curve with these control points.
export function along(points, share) {
  if (points.length === 1) return points[0];
  return along(points.slice(1).map((point, i) => between(points[i], point, share)), share);
}

export function curve(pen, [start, ...rest]) {
  pen.lineTo(...start);
  pen.bezierCurveTo(...rest.flat());
}
