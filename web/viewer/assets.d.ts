/** The bundler turns a shader into its text. */
declare module '*.frag' {
  const source: string;
  export default source;
}
