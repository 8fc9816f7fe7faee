// Saves a note through the installed plugin, which at first finds a token that is out of date. Prints how often it
// looked. The file itself is left alone, because a worker stops when it is no longer the one listed there.
import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { pathToFileURL } from "node:url"

const { readFileSync } = fs
let looks = 0
fs.readFileSync = (path, ...rest) => {
  const text = readFileSync(path, ...rest)
  if (!String(path).endsWith("worker.json") || ++looks > 1) return text
  return JSON.stringify({ ...JSON.parse(text), token: "old" })
}
syncBuiltinESMExports()

process.stdin.resume()
const [module, session] = process.argv.slice(2)
const { Worker } = await import(pathToFileURL(module))
const address = { host: 1, database: process.env.OPENCODE_DB, directory: process.cwd() }
const body = { ...address, session, arguments: { text: "Parcels go by courier." } }
await new Worker({}, () => {}).call("tool/memory_save", body, 60_000)
console.log(looks)
