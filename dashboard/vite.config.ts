import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the page also works under a proxy's path.
  base: "./",
  build: {
    outDir: "../dist/dashboard",
    emptyOutDir: true,
    reportCompressedSize: false,
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      // The page shares a few pure functions with the server. The schemas beside them stay out of the bundle.
      treeshake: {
        manualPureFunctions: ["z"],
        moduleSideEffects: (id) => !/node_modules.zod/.test(id),
      },
    },
  },
});
