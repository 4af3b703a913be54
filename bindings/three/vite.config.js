export default {
  base: "./",
  // The package finds its WebAssembly beside its own script, which the development server's bundling would move.
  optimizeDeps: { exclude: ["rewheel"] },
  build: { chunkSizeWarningLimit: 1000 },
};
