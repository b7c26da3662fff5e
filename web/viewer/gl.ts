/** WebGL2 programs and textures. */
import type { Cube } from './lighting.js';

/** One triangle over the viewport; `window` holds the middle and the half extent of `point`. */
const VERTEX_SHADER = `
uniform vec4 window;
out vec2 point;
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
    point = window.xy + window.zw * gl_Position.xy;
}`;

export function compileProgram(gl: WebGL2RenderingContext, fragmentShader: string): WebGLProgram {
  const program = gl.createProgram();
  const attach = (type: GLenum, source: string) => {
    const shader = gl.createShader(type);
    if (!shader) throw new Error('The graphics context was lost.');
    gl.shaderSource(shader, `#version 300 es\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    return shader;
  };
  attach(gl.VERTEX_SHADER, VERTEX_SHADER);
  const fragment = attach(gl.FRAGMENT_SHADER, fragmentShader);
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
    throw new Error(`A shader did not compile: ${gl.getShaderInfoLog(fragment) ?? ''}`);
  }
  return program;
}

export interface CubeTexture {
  texture: WebGLTexture;
  /** What its texels must be multiplied by: a power of two that fits any sun into half floats. */
  gain: number;
}

export function uploadCube(gl: WebGL2RenderingContext, { size, pixels }: Cube): CubeTexture {
  let peak = 0;
  for (let i = 0; i < pixels.length; i += 4) {
    peak = Math.max(peak, pixels[i], pixels[i + 1], pixels[i + 2]);
  }
  const gain = peak > 0 ? 2 ** (Math.ceil(Math.log2(peak)) - 15) : 1;
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_CUBE_MAP, texture);
  const scaled = new Float32Array(4 * size * size).fill(1);
  for (let face = 0; face < 6; face++) {
    for (let i = 0; i < scaled.length; i++) {
      if (i % 4 < 3) scaled[i] = pixels[face * scaled.length + i] / gain;
    }
    const target = gl.TEXTURE_CUBE_MAP_POSITIVE_X + face;
    gl.texImage2D(target, 0, gl.RGBA16F, size, size, 0, gl.RGBA, gl.FLOAT, scaled);
  }
  // Mips keep a small mirror sphere from sparkling. Making them takes a renderable format.
  if (gl.getExtension('EXT_color_buffer_float') ?? gl.getExtension('EXT_color_buffer_half_float')) {
    gl.generateMipmap(gl.TEXTURE_CUBE_MAP);
  } else {
    gl.texParameteri(gl.TEXTURE_CUBE_MAP, gl.TEXTURE_MAX_LEVEL, 0);
  }
  return { texture, gain };
}

export function uploadTable(gl: WebGL2RenderingContext, size: number, pixels: Float32Array) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA16F, size, size, 0, gl.RGBA, gl.FLOAT, pixels);
  return texture;
}

export function createSampler(gl: WebGL2RenderingContext, minify: GLenum, magnify: GLenum) {
  const sampler = gl.createSampler();
  gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, minify);
  gl.samplerParameteri(sampler, gl.TEXTURE_MAG_FILTER, magnify);
  gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
  gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
  return sampler;
}

/** Unsigned integers are the one 32-bit format that every WebGL2 can draw to and read back. */
export function createBitsTarget(gl: WebGL2RenderingContext, width: number): WebGLFramebuffer {
  const storage = gl.createRenderbuffer();
  gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA32UI, width, 1);
  const target = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, storage);
  return target;
}
