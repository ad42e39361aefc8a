import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // The default of a second would make a poll a test of the machine's speed.
    expect: { poll: { timeout: 20_000 } },
    // Node itself loads the built bundles, as it does for users.
    server: { deps: { external: [/\/dist\//, /\/target\//] } },
    projects: [
      {
        extends: true,
        test: {
          name: "node",
          include: ["tests/**/*.test.js"],
          exclude: [
            "tests/browser/**",
            "tests/firefox/**",
            "tests/sites/**",
            "tests/install/**",
            "tests/python/spark.test.js",
          ],
        },
      },
      {
        extends: true,
        test: { name: "browser", include: ["tests/browser/**/*.test.js"], fileParallelism: false },
      },
      {
        extends: true,
        test: { name: "firefox", include: ["tests/firefox/*.test.js"], fileParallelism: false },
      },
      {
        extends: true,
        test: {
          name: "install",
          include: ["tests/install/**/*.test.js"],
          // One file packs the checkout, which empties dist/.
          fileParallelism: false,
          testTimeout: 1_800_000,
          hookTimeout: 1_800_000,
        },
      },
      {
        extends: true,
        test: { name: "sites", include: ["tests/sites/*.test.js"], testTimeout: 1_800_000 },
      },
      {
        extends: true,
        test: { name: "spark", include: ["tests/python/spark.test.js"], testTimeout: 600_000 },
      },
    ],
  },
});
