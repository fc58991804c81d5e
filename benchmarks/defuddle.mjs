// Reads a JSON list of pages from standard input, and writes Defuddle's HTML and CPU time for each.
// Run it from a folder in which `npm install defuddle linkedom` has been run.
import { Defuddle } from "defuddle/node";
import { parseHTML } from "linkedom";
import { json } from "node:stream/consumers";

console.log = console.warn = console.error = () => {};
const results = [];
for (const html of await json(process.stdin)) {
  const start = process.cpuUsage();
  // Without useAsync it fetches nothing.
  const page = await Defuddle(parseHTML(html).document, "https://example.com/a/b", { useAsync: false });
  const { user, system } = process.cpuUsage(start);
  results.push([page.content, (user + system) / 1e6]);
}
process.stdout.write(JSON.stringify(results));
