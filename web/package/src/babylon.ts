/** Lights a Babylon.js scene. */
import * as onThisThread from './index.js';
import type { AdapterOptions, Source } from './types.js';

/** The little of Babylon that is used, so that `babylonjs` and `@babylonjs/core` both fit. */
export interface Babylon<Scene, Texture, Polynomial> {
  CubeTexture: new (url: string, scene: Scene, options: CubeTextureOptions) => Texture;
  SphericalPolynomial: { FromArray(terms: number[][]): Polynomial };
}

interface CubeTextureOptions {
  prefiltered: boolean;
  forcedExtension: string;
  createPolynomials: boolean;
  onLoad(): void;
  onError(message?: string): void;
}

interface EnvironmentTexture<Polynomial> {
  sphericalPolynomial: Polynomial | null;
  onDisposeObservable: { addOnce(callback: () => void): unknown };
  dispose(): void;
}

/** Sets `scene.environmentTexture`, and returns it. Half floats keep the sun that a .env would clip. */
export async function lightScene<
  Scene extends { environmentTexture: unknown },
  Texture extends EnvironmentTexture<Polynomial>,
  Polynomial,
>(
  { CubeTexture, SphericalPolynomial }: Babylon<NoInfer<Scene>, Texture, Polynomial>,
  scene: Scene,
  source: Source,
  { baker = onThisThread, ...options }: AdapterOptions = {},
): Promise<Texture> {
  const asked = { ...options, target: 'babylon', format: 'rgba16f', file: 'dds' } as const;
  const { file, polynomial } = await baker.prefilter(source, asked);
  // Babylon reads the address again if it loses its graphics context.
  const url = URL.createObjectURL(new Blob(file && [file]));
  const texture = await new Promise<Texture>((resolve, reject) => {
    const loading = new CubeTexture(url, scene, {
      prefiltered: true,
      forcedExtension: '.dds',
      createPolynomials: false,
      onLoad: () => resolve(loading),
      onError(message) {
        loading.dispose();
        reject(new Error(message));
      },
    });
    loading.onDisposeObservable.addOnce(() => URL.revokeObjectURL(url));
  });
  texture.sphericalPolynomial = SphericalPolynomial.FromArray(polynomial);
  scene.environmentTexture = texture;
  return texture;
}
