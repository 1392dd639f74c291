const javascript = require("@eslint/js");

const MARKUP_SINKS = ["innerHTML", "outerHTML", "insertAdjacentHTML", "createContextualFragment", "srcdoc"];

module.exports = [
  javascript.configs.recommended,
  {
    rules: {
      // The type checker knows the globals.
      "no-undef": "off",
      eqeqeq: "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": [
        "error",
        ...MARKUP_SINKS.map((property) => ({ property, message: "Names from captures must stay text." })),
      ],
    },
  },
  { files: ["src/**"], rules: { "no-console": "error" } },
];
