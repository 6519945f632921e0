// The tools, in the order of their keys.
import { driveTool } from './drive.js';
import { pourTool, shapeTool } from './earthworks.js';
import { profileTool } from './profile.js';
import { sightTool } from './sight.js';
import { minesTool, munitionTools } from './weapons.js';

/** @param {import('../shell.js').Shell} shell */
export function installTools(shell) {
  const changing = [...munitionTools(shell), shapeTool(shell), pourTool(shell), minesTool(shell)];
  for (const tool of [...changing, profileTool(shell), sightTool(shell), driveTool(shell)]) shell.addTool(tool);
}
