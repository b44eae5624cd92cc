import * as twgl from 'twgl.js';

import { resize, shades } from '../plot/pixels.js';
import { ambient, lamp, type Scene } from './scene.js';

const vertexShader = /* glsl */ `#version 300 es
uniform vec4 projection[3], plane;
uniform vec3 span;
uniform float dotRadius;
in vec3 rest, moved;
in float shade;
out vec3 place;
centroid out float tone;
out float height;
void main() {
  vec4 point = vec4(moved, 1);
  place = vec3(dot(projection[0], point), dot(projection[1], point), dot(projection[2], point));
  tone = shade;
  height = dot(plane, vec4(rest, 1));
  gl_Position = vec4(place / span * vec3(2, -2, -1) + vec3(-1, 1, 0), 1);
  gl_PointSize = 2.0 * dotRadius;
}`;

const fragmentShader = /* glsl */ `#version 300 es
precision highp float;
uniform sampler2D palette;
uniform bool dots;
in vec3 place;
centroid in float tone;
in float height;
out vec4 colour;
void main() {
  vec2 onDot = 2.0 * gl_PointCoord - 1.0;
  float dome = 1.0 - dot(onDot, onDot);
  vec3 face = cross(dFdx(place), dFdy(place));
  if (height > 0.0 || (dots && dome < 0.0)) discard;
  vec3 normal = dots ? vec3(onDot, sqrt(dome)) : normalize(face.z < 0.0 ? -face : face);
  float light = mix(${ambient}, 1.0, max(dot(normal, vec3(${lamp.join()})), 0.0));
  colour = vec4(light * texture(palette, vec2(tone, 0.5)).rgb, 1);
}`;

/** Browsers allow a page few WebGL contexts, so one draws for every plot. */
class GlPainter {
  readonly #program: twgl.ProgramInfo;
  readonly #palette: WebGLTexture;
  /** For each layer: its buffers, and the positions that they hold. */
  readonly #slots: { buffers: twgl.BufferInfo; rest?: Float32Array; moved?: Float32Array }[] = [];

  constructor(readonly gl: WebGL2RenderingContext) {
    this.#program = twgl.createProgramInfo(gl, [vertexShader, fragmentShader]);
    this.#palette = twgl.createTexture(gl, {
      minMag: gl.NEAREST,
      wrap: gl.CLAMP_TO_EDGE,
      width: 1,
    });
    gl.enable(gl.DEPTH_TEST);
  }

  get usable(): boolean {
    return !!this.#program && !this.gl.isContextLost();
  }

  paint({ width, height, layers, projection, palette, dotRadius }: Scene): void {
    const { gl } = this;
    resize(gl.canvas as HTMLCanvasElement, width, height);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.useProgram(this.#program.program);
    twgl.setTextureFromArray(gl, this.#palette, new Uint8Array(palette.buffer, 0, 4 * shades), {
      width: shades,
      height: 1,
    });
    const depth = 4 * Math.hypot(...projection[2]);
    const shared = {
      projection: projection.flat(),
      span: [width, height, depth],
      palette: this.#palette,
      dotRadius,
    };
    layers.forEach((layer, index) => {
      const slot = (this.#slots[index] ??= { buffers: this.#emptyBuffers() });
      const attributes = slot.buffers.attribs!;
      for (const name of ['rest', 'moved'] as const) {
        if (slot[name] !== layer[name])
          twgl.setAttribInfoBufferFromArray(gl, attributes[name], layer[name]);
        slot[name] = layer[name];
      }
      twgl.setAttribInfoBufferFromArray(gl, attributes.shade, layer.shades);
      twgl.setBuffersAndAttributes(gl, this.#program, slot.buffers);
      twgl.setUniforms(this.#program, { ...shared, plane: layer.plane, dots: !!layer.patch.dots });
      gl.drawArrays(layer.patch.dots ? gl.POINTS : gl.TRIANGLES, 0, layer.shades.length);
    });
  }

  #emptyBuffers(): twgl.BufferInfo {
    const of = (numComponents: number) => ({
      numComponents,
      data: new Float32Array(numComponents),
      drawType: this.gl.DYNAMIC_DRAW,
    });
    return twgl.createBufferInfoFromArrays(this.gl, { rest: of(3), moved: of(3), shade: of(1) });
  }
}

let painter: GlPainter | null | undefined;

/** False where WebGL is absent. A context that was lost is replaced. */
export function paintWithGl(canvas: HTMLCanvasElement, scene: Scene): boolean {
  if (painter === undefined || painter?.gl.isContextLost()) {
    const gl = document.createElement('canvas').getContext('webgl2');
    const hadOne = !!painter;
    // The graphics may still be restarting, so the next drawing asks again.
    if (gl || !hadOne) painter = gl && new GlPainter(gl);
  }
  if (!painter?.usable) return false;
  painter.paint(scene);
  resize(canvas, scene.width, scene.height);
  const context = canvas.getContext('2d');
  context?.clearRect(0, 0, scene.width, scene.height);
  context?.drawImage(painter.gl.canvas, 0, 0);
  return true;
}
