export { VERSION } from '#version';
