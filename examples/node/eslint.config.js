import js from "@eslint/js";
import { defineConfig } from "eslint/config";

export default defineConfig({ ignores: ["generated"] }, js.configs.recommended, {
  languageOptions: { globals: { console: "readonly" } },
});
