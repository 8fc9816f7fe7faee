// The installed plugin, called as OpenCode 1 calls it around tools. It prints what the model would be told of each.
import { pathToFileURL } from "node:url"

// Nothing in the plugin keeps its host alive.
const host = setInterval(() => {}, 1000)
const shown = []
const client = { tui: { showToast: async ({ body }) => shown.push(body.message) } }
const { default: plugin } = await import(pathToFileURL(process.argv[2]))
const hooks = await plugin.server({ directory: process.cwd(), client })
void hooks["chat.message"]({ sessionID: "s" }, { message: { id: "m" }, parts: [] })
const told = []
for (const [tool, args, sessionID = "s"] of JSON.parse(process.argv[3])) {
  const result = { output: "" }
  try {
    await hooks["tool.execute.before"]({ tool, sessionID }, { args })
    await hooks["tool.execute.after"]({ tool, sessionID, args }, result)
    told.push(result.output)
  } catch (error) {
    told.push(error.message)
  }
}
await hooks.dispose()
clearInterval(host)
console.log(JSON.stringify({ told, shown }))
