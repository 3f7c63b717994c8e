import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["referee/render/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["referee/app/static/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["referee/app/export/*.js"], languageOptions: { globals: { ...globals.worker, ...globals.serviceworker } } },
  { files: ["referee/app/export/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["editors/vscode/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
