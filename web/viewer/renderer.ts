/** Draws panes. CSS lays them out; each is painted into the canvas behind its element. */
import { compileProgram, createBitsTarget, createSampler, uploadCube, uploadTable } from './gl.js';
import type { CubeTexture } from './gl.js';
import { MIDDLE_GREY, levelsAround } from './lighting.js';
import type { Lighting, Rgb } from './lighting.js';
import { DARKEST_STOP, FALSE_COLORS, STOPS_PER_COLOR } from './palette.js';
import PANE_SHADER from './pane.frag';
import { DISPLAYS } from './settings.js';
import type { Material, Settings } from './settings.js';

/** In the order of the shader's constants. */
const CONTENTS = ['specular', 'harmonics', 'lambert', 'difference'] as const;

/** The relative difference between SH and Lambert that is drawn at full strength. */
export const FULL_DIFFERENCE = 0.25;

export interface Picture {
  shape: 'SKY' | 'SPHERE' | 'CROSS' | 'TABLE';
  content?: (typeof CONTENTS)[number];
  /** One level as stored, or else a blend of two by roughness. */
  level?: number;
  roughness?: number;
  material?: Material;
  /** Which channels of the table to show. */
  channels?: Rgb;
  /** The middle and the half extent of the part to show. */
  window?: readonly [number, number, number, number];
}

export interface Pane {
  element: HTMLElement;
  /** Nothing is drawn without one. */
  picture: (settings: Settings) => Picture | undefined;
}

export interface Sample {
  value: Rgb;
  /** For a table: n·v and roughness. */
  direction: Rgb;
  /** x, y and face, for an unfolded cube. */
  texel?: Rgb;
}

const WHOLE = [0, 0, 1, 1] as const;
const PROBE_PIXELS = 3;
const SHADER_CONSTANTS = `
#define FALSE_COLOR_COUNT ${FALSE_COLORS.length}
#define DARKEST_STOP float(${DARKEST_STOP})
#define STOPS_PER_COLOR float(${STOPS_PER_COLOR})
#define MIDDLE_GREY ${MIDDLE_GREY}
`;

/** Right, up and backward, in the frame of the stored environment. */
function cameraAxes({ heading, pitch, rotation }: Settings): number[] {
  const longitude = heading + (rotation * Math.PI) / 180;
  const [x, z] = [Math.cos(longitude), Math.sin(longitude)];
  const [level, rise] = [Math.cos(pitch), Math.sin(pitch)];
  return [-z, 0, x, -x * rise, level, -z * rise, -x * level, -rise, -z * level];
}

export class Renderer {
  private readonly programs = new Map<string, WebGLProgram>();
  private readonly levels: CubeTexture[];
  private readonly lambert: CubeTexture;
  private readonly lut: WebGLTexture;
  private readonly samplers: Record<'texels' | 'linear' | 'mipped', WebGLSampler>;
  private readonly probeTarget: WebGLFramebuffer;

  constructor(
    private readonly gl: WebGL2RenderingContext,
    private readonly lighting: Lighting,
  ) {
    this.levels = lighting.levels.map((level) => uploadCube(gl, level));
    this.lambert = uploadCube(gl, lighting.lambert);
    this.lut = uploadTable(gl, lighting.lut.size, lighting.lut.pixels);
    this.samplers = {
      texels: createSampler(gl, gl.NEAREST, gl.NEAREST),
      linear: createSampler(gl, gl.LINEAR, gl.LINEAR),
      mipped: createSampler(gl, gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR),
    };
    this.probeTarget = createBitsTarget(gl, PROBE_PIXELS);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** `frame` is the canvas's place on the page. */
  draw(panes: readonly Pane[], settings: Settings, frame: DOMRect): void {
    const { gl } = this;
    const scale = gl.drawingBufferWidth / frame.width;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.enable(gl.BLEND);
    gl.clear(gl.COLOR_BUFFER_BIT);
    for (const pane of panes) {
      const picture = pane.picture(settings);
      if (!picture) continue;
      const { left, bottom, width, height } = pane.element.getBoundingClientRect();
      const box = [left - frame.left, frame.bottom - bottom, width, height];
      const [x, y, w, h] = box.map((length) => Math.round(length * scale));
      gl.viewport(x, y, w, h);
      this.paint(picture, settings, false);
    }
  }

  /** The numbers behind a point of a picture, where x and y run from -1 to 1, y upward. */
  probe(picture: Picture, settings: Settings, x: number, y: number): Sample | undefined {
    const { gl } = this;
    const [centreX, centreY, halfWidth, halfHeight] = picture.window ?? WHOLE;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.probeTarget);
    gl.disable(gl.BLEND);
    gl.viewport(0, 0, PROBE_PIXELS, 1);
    const window = [centreX + x * halfWidth, centreY + y * halfHeight, 0, 0] as const;
    this.paint({ ...picture, window }, settings, true);

    const bits = new Uint32Array(4 * PROBE_PIXELS);
    gl.readPixels(0, 0, PROBE_PIXELS, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, bits);
    const numbers = new Float32Array(bits.buffer);
    const triple = (at: number): Rgb => [numbers[at], numbers[at + 1], numbers[at + 2]];
    if (numbers[3] === 0) return undefined;
    const texel = numbers[10] < 0 ? undefined : triple(8);
    return { value: triple(0), direction: triple(4), texel };
  }

  private program(shape: Picture['shape'], probing: boolean): WebGLProgram {
    const defines = `#define ${shape}\n${probing ? '#define PROBE' : ''}`;
    const program =
      this.programs.get(defines) ??
      compileProgram(this.gl, defines + SHADER_CONSTANTS + PANE_SHADER);
    this.programs.set(defines, program);
    return program;
  }

  private paint(picture: Picture, settings: Settings, probing: boolean): void {
    const { gl, lighting } = this;
    const { shape, level, content = 'specular', roughness = 0, material } = picture;
    const program = this.program(shape, probing);
    const at = (name: string) => gl.getUniformLocation(program, name);
    gl.useProgram(program);

    const { lower, upper, blend } =
      level === undefined
        ? levelsAround(lighting.levels, roughness)
        : { lower: level, upper: level, blend: 0 };
    const cubes = { lower: this.levels[lower], upper: this.levels[upper], lambert: this.lambert };
    const showsTexels = shape === 'CROSS' || (probing && level !== undefined);
    const smooth = shape === 'SPHERE' ? this.samplers.mipped : this.samplers.linear;
    Object.entries(cubes).forEach(([name, { texture }], unit) => {
      this.bind(unit, gl.TEXTURE_CUBE_MAP, texture, showsTexels ? this.samplers.texels : smooth);
      gl.uniform1i(at(name), unit);
    });
    this.bind(3, gl.TEXTURE_2D, this.lut, this.samplers.linear);
    gl.uniform1i(at('lut'), 3);

    const gains = [cubes.lower.gain * (1 - blend), cubes.upper.gain * blend, cubes.lambert.gain];
    const { size } = content === 'specular' ? lighting.levels[lower] : lighting.lambert;
    gl.uniform3fv(at('gains'), gains);
    gl.uniform1f(at('cubeSize'), size);
    gl.uniform3fv(at('harmonics'), lighting.sh.flat());
    gl.uniform1i(at('content'), CONTENTS.indexOf(content));
    gl.uniform1f(at('roughness'), roughness);
    if (material) gl.uniform4f(at('material'), ...material.color, material.metallic);
    if (picture.channels) gl.uniform3f(at('channels'), ...picture.channels);
    gl.uniform4f(at('window'), ...(picture.window ?? WHOLE));
    gl.uniformMatrix3fv(at('camera'), false, cameraAxes(settings));
    gl.uniform1i(at('display'), DISPLAYS.indexOf(settings.display));
    gl.uniform1f(at('exposure'), 2 ** settings.exposure);
    gl.uniform1f(at('fullDifference'), FULL_DIFFERENCE);
    gl.uniform3fv(
      at('falseColors'),
      FALSE_COLORS.flat().map((byte) => byte / 255),
    );
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  private bind(unit: number, target: GLenum, texture: WebGLTexture, sampler: WebGLSampler): void {
    this.gl.activeTexture(this.gl.TEXTURE0 + unit);
    this.gl.bindTexture(target, texture);
    this.gl.bindSampler(unit, sampler);
  }
}
