// The sky with its clouds.

import { Color, DoubleSide, Mesh, ShaderMaterial, SphereGeometry, type Texture } from "three";

/** The colour of the horizon, into which distant things fade. */
export const HAZE = 0xd3e9f4;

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
  uniform vec3 haze, zenith, daylight;
  void main() {
    vec3 direction = normalize(vDirection);
    float up = max(direction.y, 0.0);
    float cover = dot(texture2D(noise, direction.xz / (up + 0.12) * 0.11), vec4(0.53, 0.27, 0.13, 0.07));
    float cloud = smoothstep(0.54, 0.72, cover) * smoothstep(0.0, 0.1, up);
    gl_FragColor = vec4(mix(mix(zenith, haze, exp(-up * 7.0)), vec3(1.0), cloud * 0.85) * daylight, 1.0);
    #include <colorspace_fragment>
  }`;

export function createSky(noise: Texture, daylight: Color): Mesh {
  const material = new ShaderMaterial({
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    side: DoubleSide,
    depthWrite: false,
    uniforms: {
      noise: { value: noise },
      daylight: { value: daylight },
      haze: { value: new Color(HAZE) },
      zenith: { value: new Color(0x4f9be0) },
    },
  });
  const sky = new Mesh(new SphereGeometry(), material);
  sky.frustumCulled = false;
  // Drawn after the ground, the sky costs nothing where the ground hides it.
  sky.renderOrder = 1;
  return sky;
}
