import js from '@eslint/js';
import globals from 'globals';

// `make lint` runs this from the top of the project, over all of its JavaScript.
export default [
  { ignores: ['build/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['tests/**', 'tools/**'], languageOptions: { globals: globals.node } },
  { files: ['src/**'], languageOptions: { globals: globals.browser } },
];
