// The one scene that every engine draws: a unit sphere at the origin, seen from a distance with +Y
// up. A driver returns SIZE x SIZE pixels of linear RGBA, top row first.
export const SIZE = 65; // odd, so that the middle pixel faces the camera
export const DISTANCE = 6;
export const FIELD_OF_VIEW = 0.4;

export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const scale = (a, factor) => a.map((value) => value * factor);
export const add = (...vectors) => [0, 1, 2].map((i) => vectors.reduce((sum, v) => sum + v[i], 0));
export const normalize = (a) => scale(a, 1 / Math.hypot(...a));
export const difference = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];

/**
 * What each pixel sees from the unit direction `side`, in the right-handed standard frame. Pixels
 * near the sphere's outline, where tessellation and Fresnel matter, are left out.
 */
export function trace(side) {
  const forward = scale(side, -1);
  const right = normalize(cross(forward, [0, 1, 0]));
  const up = cross(right, forward);
  const eye = scale(side, DISTANCE);
  const offset = (i) => ((2 * i + 1) / SIZE - 1) * Math.tan(FIELD_OF_VIEW / 2);
  const sphere = [];
  const sky = [];
  for (let pixel = 0; pixel < SIZE * SIZE; pixel++) {
    const across = scale(right, offset(pixel % SIZE));
    const ray = normalize(add(forward, across, scale(up, -offset(Math.floor(pixel / SIZE)))));
    const cosine2 = dot(eye, ray) ** 2 - (DISTANCE ** 2 - 1);
    if (cosine2 < -0.2) sky.push({ pixel, ray });
    if (cosine2 < 0.3) continue;
    const normal = add(eye, scale(ray, -dot(eye, ray) - Math.sqrt(cosine2)));
    sphere.push({ pixel, normal, reflected: add(ray, scale(normal, -2 * dot(ray, normal))) });
  }
  return { sphere, sky };
}

/** Reverses the order of the rows, which WebGL reads from the bottom. */
export function topRowFirst(pixels) {
  const row = (i) => Array.from(pixels.subarray(4 * SIZE * i, 4 * SIZE * (i + 1)));
  return Array.from({ length: SIZE }, (_, i) => row(SIZE - 1 - i)).flat();
}

export function createCanvas() {
  const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
  canvas.style.width = canvas.style.height = `${SIZE}px`;
  return document.body.appendChild(canvas);
}
