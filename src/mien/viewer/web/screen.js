// Draw one frame: its picture or landmarks, and the faces' outlines.

import { freshPen } from "./canvas.js";
import { boxAt } from "./faces.js";

/** @import { Face } from "./faces.js" */
/** @import { Frame } from "./pieces.js" */
/** @typedef {(x: number, y: number) => [number, number]} Placing From the recording's pixels to the canvas. */

// The first and last of OpenFace's 68 points in each line: jaw, brows and nose, then eyes and lips.
const OPEN_LINES = [
  [0, 16],
  [17, 21],
  [22, 26],
  [27, 30],
  [31, 35],
];
const CLOSED_LINES = [
  [36, 41],
  [42, 47],
  [48, 59],
  [60, 67],
];
// The screen is dark in either theme.
const [LINE, CHOSEN, OTHER, TAG_INK] = ["#9fd3ff", "#ffd54a", "#ffffffb0", "#11151b"];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Frame | null} frame
 * @param {Face[]} faces
 */
export function drawFrame(canvas, frame, faces) {
  const pen = freshPen(canvas);
  if (!frame?.region) return;
  const [left, top, right, bottom] = frame.region;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const scale = Math.min(width / (right - left), height / (bottom - top));
  /** @type {Placing} */
  const place = (x, y) => [
    width / 2 + scale * (x - (left + right) / 2),
    height / 2 + scale * (y - (top + bottom) / 2),
  ];
  if (frame.picture)
    pen.drawImage(frame.picture, ...place(left, top), scale * (right - left), scale * (bottom - top));
  for (const points of frame.points ?? [])
    drawLandmarks(
      pen,
      points.map(([x, y]) => place(x, y)),
    );
  const isAnyChosen = faces.some((face) => face.chosen);
  for (const face of faces) {
    const box = boxAt(face, frame.time);
    if (box && box[0] < right && box[1] < bottom && box[2] > left && box[3] > top)
      outline(pen, place(box[0], box[1]), place(box[2], box[3]), face.name, !isAnyChosen || !!face.chosen);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {[number, number][]} points
 */
function drawLandmarks(pen, points) {
  Object.assign(pen, { strokeStyle: LINE, lineWidth: 1.5, lineJoin: "round", lineCap: "round" });
  for (const line of [...OPEN_LINES, ...CLOSED_LINES]) {
    pen.beginPath();
    for (const point of points.slice(line[0], line[1] + 1)) pen.lineTo(...point);
    if (CLOSED_LINES.includes(line)) pen.closePath();
    pen.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {[number, number]} corner
 * @param {[number, number]} opposite
 * @param {string | undefined} name
 * @param {boolean} isChosen
 */
function outline(pen, [left, top], [right, bottom], name, isChosen) {
  // Clear of the face, whose edges are among the things to be judged.
  const gap = 0.08 * (right - left);
  const [x, y] = [left - gap, top - gap];
  pen.strokeStyle = pen.fillStyle = isChosen ? CHOSEN : OTHER;
  pen.lineWidth = isChosen ? 1.5 : 1;
  pen.beginPath();
  pen.roundRect(x, y, right + gap - x, bottom + gap - y, 6);
  pen.stroke();
  if (!name) return;
  const tagTop = Math.max(y - 19, 0);
  pen.beginPath();
  pen.roundRect(x, tagTop, pen.measureText(name).width + 10, 16, 4);
  pen.fill();
  pen.fillStyle = TAG_INK;
  pen.fillText(name, x + 5, tagTop + 8.5);
}
