// What the page tells of the site: the values under the cursor, its health, and its history.
import { installProbe } from './probe.js';
import { installSitePanel } from './site.js';
import { installTimeline } from './timeline.js';

/** @param {import('../shell.js').Shell} shell */
export function installPanels(shell) {
  installProbe(shell);
  installSitePanel(shell);
  installTimeline(shell);
}
