// For each [ban, tool, arguments, where] on stdin, whether the call breaks the ban.
import { readFileSync } from "node:fs"
import { breaks } from "../src/scrubjay/opencode/plugin/scrubjay/bans.js"
import { Call } from "../src/scrubjay/opencode/plugin/scrubjay/calls.js"

const cases = JSON.parse(readFileSync(0, "utf8"))
console.log(JSON.stringify(cases.map(([ban, tool, args, where]) => breaks(ban, new Call(tool, args), where))))
