/** Prism without the languages and the page scanning of its default build. */
declare module 'prismjs/components/prism-core' {
  import Prism from 'prismjs';
  export default Prism;
}
