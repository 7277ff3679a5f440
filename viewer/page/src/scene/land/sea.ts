// One sheet of water for the lakes and the sea, out to the horizon.

import {
  Color,
  DataTexture,
  DataUtils,
  HalfFloatType,
  LinearFilter,
  Mesh,
  RedFormat,
  ShaderMaterial,
  type Texture,
  UniformsLib,
  UniformsUtils,
  Vector2,
} from "three";

import type { Terrain } from "../../model/terrain";
import { horizonSheet } from "./ground-geometry";
import { GROUND_OVERLAY_GLSL, type GroundOverlay } from "./ground-overlay";
import type { HeightRange } from "./height-range";

const VERTEX = /* glsl */ `
  #include <fog_pars_vertex>
  varying vec2 vSpot;
  void main() {
    vSpot = position.xz;
    vec4 mvPosition = modelViewMatrix * vec4(position, 1.0);
    gl_Position = projectionMatrix * mvPosition;
    #include <fog_vertex>
  }`;

const FRAGMENT = /* glsl */ `
  #include <fog_pars_fragment>
  varying vec2 vSpot;
  uniform sampler2D depths, noise;
  uniform vec2 mapSize;
  uniform float seconds, clearDepth;
  uniform vec3 shallow, middle, deep, daylight;
  ${GROUND_OVERLAY_GLSL}
  void main() {
    float depth = texture2D(depths, vSpot / mapSize).r;
    vec2 inside = min(vSpot, mapSize - vSpot);
    // The bed ends with the map, so the water turns opaque before that.
    float edge = 1.0 - smoothstep(0.0, min(mapSize.x, mapSize.y) * 0.05, min(inside.x, inside.y));
    float murk = mix(clamp(depth / clearDepth, 0.0, 2.0), 2.0, edge);
    vec3 colour = mix(mix(shallow, middle, smoothstep(0.0, 0.9, murk)), deep, smoothstep(0.6, 2.0, murk));

    vec4 swell = texture2D(noise, vSpot / vec2(90.0, 50.0) + seconds * 0.004);
    vec4 chop = texture2D(noise, vSpot / vec2(61.0, 33.0) - seconds * 0.005);
    colour *= 0.94 + 0.12 * swell.g;
    colour += 0.1 * smoothstep(0.6, 0.75, swell.a * chop.a);

    float surf = 0.035 + 0.02 * sin(seconds * 1.2 + swell.r * 9.0) + 0.03 * chop.b;
    float foam = (1.0 - smoothstep(surf * 0.6, surf, depth)) * (1.0 - edge) * 0.7;
    float opacity = mix(0.7, 1.0, smoothstep(0.0, 0.9, murk));
    gl_FragColor = vec4(withOverlay(mix(colour, vec3(1.0), foam), vSpot) * daylight, max(opacity, foam));
    #include <colorspace_fragment>
    #include <fog_fragment>
  }`;

export class Sea {
  readonly mesh: Mesh;
  private readonly seconds = { value: 0 };

  /** `reach` is how far the water extends from the middle of the map. */
  constructor(
    terrain: Terrain,
    { seaLevel, clearDepth }: HeightRange,
    noise: Texture,
    groundOverlay: GroundOverlay,
    reach: number,
    daylight: Color,
  ) {
    const { width, depth, heights } = terrain;
    const texels = Uint16Array.from(heights, (height) => DataUtils.toHalfFloat(seaLevel - height));
    const depths = new DataTexture(texels, width, depth, RedFormat, HalfFloatType);
    depths.magFilter = depths.minFilter = LinearFilter;
    depths.needsUpdate = true;
    const material = new ShaderMaterial({
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      fog: true,
      transparent: true,
      uniforms: {
        ...UniformsUtils.clone(UniformsLib.fog),
        ...groundOverlay.uniforms,
        daylight: { value: daylight },
        depths: { value: depths },
        noise: { value: noise },
        mapSize: { value: new Vector2(width, depth) },
        seconds: this.seconds,
        clearDepth: { value: clearDepth },
        shallow: { value: new Color(0x58d6d8) },
        middle: { value: new Color(0x2fa9c6) },
        deep: { value: new Color(0x1f78b0) },
      },
    });
    material.addEventListener("dispose", () => {
      depths.dispose();
    });
    this.mesh = new Mesh(horizonSheet(terrain, seaLevel, reach), material);
    this.mesh.renderOrder = -1;
  }

  update(seconds: number): void {
    this.seconds.value = seconds;
  }
}
