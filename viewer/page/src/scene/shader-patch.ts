// Adds GLSL to three.js's Lambert material, which supplies the lighting, the shadows and the fog.

import { type IUniform, MeshLambertMaterial, type MeshLambertMaterialParameters } from "three";

interface ShaderCode {
  declarations: string;
  code: string;
}

export interface Patch {
  uniforms: Record<string, IUniform>;
  /** Its code may change `transformed` and `vColor`. */
  vertex?: ShaderCode;
  /** Its code may change `diffuseColor`. */
  fragment?: ShaderCode;
}

export function patchedLambert(parameters: MeshLambertMaterialParameters, patch: Patch): MeshLambertMaterial {
  const material = new MeshLambertMaterial(parameters);
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, patch.uniforms);
    if (patch.vertex) {
      shader.vertexShader = insert(shader.vertexShader, "#include <begin_vertex>", patch.vertex);
    }
    if (patch.fragment) {
      shader.fragmentShader = insert(shader.fragmentShader, "#include <color_fragment>", patch.fragment);
    }
  };
  material.customProgramCacheKey = () => (patch.vertex?.code ?? "") + (patch.fragment?.code ?? "");
  return material;
}

function insert(source: string, after: string, { declarations, code }: ShaderCode): string {
  return `${declarations}\n${source.replace(after, `${after}\n{${code}}`)}`;
}
