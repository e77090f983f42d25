import js from '@eslint/js';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  js.configs.recommended,
  {
    rules: {
      'no-undef': 'off', // tsc knows the browser's globals.
      eqeqeq: 'error',
      'prefer-const': 'error',
      'max-len': ['error', { code: 120 }],
      'no-restricted-properties': ['error', ...markup.map((property) => ({ property, message: 'Names stay text.' }))],
    },
  },
];
