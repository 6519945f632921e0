// Runs the Khronos validator on each file that is named. A warning fails, as an error does.
import { readFile } from 'node:fs/promises';
import validator from 'gltf-validator';

for (const path of process.argv.slice(2)) {
  const { issues, info } = await validator.validateBytes(new Uint8Array(await readFile(path)));
  if (issues.numErrors + issues.numWarnings > 0 || !(info.totalTriangleCount > 0)) {
    console.error(path, issues.messages.slice(0, 5));
    process.exitCode = 1;
  }
}
