import js from '@eslint/js';
import typescript from 'typescript-eslint';

export default typescript.config({ ignores: ['build*/'] }, js.configs.recommended, typescript.configs.recommended, {
  files: ['viewer/src/**', 'vscode/src/**', 'wasm/**/*.{ts,tsx}'],
  extends: [typescript.configs.recommendedTypeChecked],
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    // Text from a trace must never become markup.
    'no-restricted-syntax': ['error', '[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]'],
  },
});
