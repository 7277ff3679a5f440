// The sky with its clouds, and the sun.

import {
  BackSide,
  Color,
  DirectionalLight,
  Group,
  HemisphereLight,
  Mesh,
  ShaderMaterial,
  SphereGeometry,
  type Texture,
  Vector3,
} from "three";

import type { Terrain } from "../model/terrain";
import type { Relief } from "./relief";

/** The colour of the horizon, into which distant things fade. */
export const HAZE = 0xd3e9f4;

/** In the south-west, in the map's frame. */
const TOWARDS_SUN = new Vector3(-0.62, 0.66, -0.42).normalize();
const SHADOW_TEXELS = 4096;

const VERTEX = /* glsl */ `
  varying vec3 vDirection;
  void main() {
    vDirection = position;
    // It turns with the camera but never comes closer, and lies behind everything.
    gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
  }`;

const FRAGMENT = /* glsl */ `
  varying vec3 vDirection;
  uniform sampler2D noise;
  uniform vec3 haze, zenith;
  void main() {
    vec3 direction = normalize(vDirection);
    float up = max(direction.y, 0.0);
    float cover = dot(texture2D(noise, direction.xz / (up + 0.12) * 0.11), vec4(0.53, 0.27, 0.13, 0.07));
    float cloud = smoothstep(0.54, 0.72, cover) * smoothstep(0.0, 0.1, up);
    gl_FragColor = vec4(mix(mix(zenith, haze, exp(-up * 7.0)), vec3(1.0), cloud * 0.85), 1.0);
    #include <colorspace_fragment>
  }`;

export function createSky(noise: Texture): Mesh {
  const material = new ShaderMaterial({
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    side: BackSide,
    depthWrite: false,
    uniforms: {
      noise: { value: noise },
      haze: { value: new Color(HAZE) },
      zenith: { value: new Color(0x4f9be0) },
    },
  });
  // Drawn after the ground, it costs nothing where that hides it.
  return Object.assign(new Mesh(new SphereGeometry(), material), { frustumCulled: false, renderOrder: 1 });
}

/** The sun's shadows cover the whole map. Only what never moves casts them, so they are drawn once. */
export function createDaylight({ width, depth }: Terrain, { lowest, highest }: Relief): Group {
  const radius = Math.hypot(width, depth, highest - lowest) / 2 + 3;
  const sun = new DirectionalLight(0xfff0d6, 2.6);
  sun.target.position.set(width / 2, (lowest + highest) / 2, depth / 2);
  sun.position.copy(sun.target.position).addScaledVector(TOWARDS_SUN, radius);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(SHADOW_TEXELS);
  sun.shadow.normalBias = (radius * 2) / SHADOW_TEXELS;
  sun.shadow.radius = 1.5;
  const [near, far] = [0, radius * 2];
  Object.assign(sun.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius, near, far });
  sun.shadow.autoUpdate = false;
  sun.shadow.needsUpdate = true;
  return new Group().add(sun, sun.target, new HemisphereLight(0xd6e8ff, 0xb5ab8a, 1.55));
}
