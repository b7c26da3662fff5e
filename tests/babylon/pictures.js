// Runs in the browser: the textures of the test scenes, each different when flipped or turned.

function paint(width, height, texel) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) {
      const [r, g, b, a = 1] = texel((x + 0.5) / width, (y + 0.5) / height);
      image.data.set([255 * r, 255 * g, 255 * b, 255 * a], 4 * (y * width + x));
    }
  canvas.getContext('2d').putImageData(image, 0, 0);
  return canvas.toDataURL().split(',')[1];
}

const wave = (turns) => Math.sin(2 * Math.PI * turns);
const corner = (u, v) => u < 0.4 && v < 0.3;

function bump(u, v) {
  const normal = [0.6 * wave(u), 0.6 * wave(v + 0.1), 1];
  return normal.map((part) => 0.5 + (0.5 * part) / Math.hypot(...normal));
}

const FACES = {
  px: (s, t) => [1, -t, -s],
  nx: (s, t) => [-1, -t, s],
  py: (s, t) => [s, 1, t],
  ny: (s, t) => [s, -1, -t],
  pz: (s, t) => [s, -t, 1],
  nz: (s, t) => [-s, -t, -1],
};
const skyColor = (direction) =>
  direction.map((part) => 0.5 + 0.4 * wave((0.6 * part) / Math.hypot(...direction)));

/** Base64 PNG files by name. */
export function pictures() {
  const files = {
    'color.png': paint(64, 64, (u, v) => (corner(u, v) ? [1, 1, 0.2] : [u, 0.2 + 0.6 * v, 1 - u])),
    'holes.png': paint(64, 64, (u, v) => [0.9, 0.6, v, corner(u, v) ? 0.1 : 0.6 + 0.4 * u]),
    'grey.png': paint(64, 64, (u, v) => Array(3).fill(corner(u, v) ? 0.1 : 0.3 + 0.7 * u)),
    'bump.png': paint(64, 64, bump),
  };
  for (const [side, directionAt] of Object.entries(FACES))
    files[`sky_${side}.png`] = paint(64, 64, (u, v) => skyColor(directionAt(2 * u - 1, 2 * v - 1)));
  return files;
}
