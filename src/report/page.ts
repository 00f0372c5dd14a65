import { script, style } from "../../build/page.text.js";
import { badOption, knownOptions } from "../checks.js";
import type { Study } from "./study.js";

/** The page may load nothing, so it works offline and its data stay in it. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

function escaped(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** One HTML page that holds a study and the code that shows it. */
export function studyPage(study: Study, options: { title?: string } = {}): string {
  knownOptions("studyPage()", options, ["title"]);
  if (!Array.isArray(study?.summary) || !Array.isArray(study.sets))
    throw badOption("The study", "a result of describeStudy()", study);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(String(options.title ?? "Study report"))}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript><p>${escaped([...study.summary, study.contents].join(" "))}</p><p>The figures need JavaScript.</p></noscript>
<script type="application/json" id="study">${JSON.stringify(study).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</body>
</html>
`;
}
