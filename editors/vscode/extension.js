// Starts `referee lsp` for rulesets and for YAML, of which the server leaves all but logs alone.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {import("vscode").ExtensionContext} context */
exports.activate = async (context) => {
  const [command, ...args] = workspace.getConfiguration("referee").get("command", ["referee", "lsp"]);
  // Other schemes, such as git's, show old versions under a file's own path.
  const documentSelector = ["file", "untitled"].flatMap((scheme) =>
    ["referee", "yaml"].map((language) => ({ scheme, language })),
  );
  const client = new LanguageClient("referee", "Referee", { command, args }, { documentSelector });
  context.subscriptions.push(client);
  await client.start();
};
