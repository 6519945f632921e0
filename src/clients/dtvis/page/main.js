// The viewer's page starts here.
import { Link } from './net/link.js';
import { installPanels } from './panels/panels.js';
import { Shell } from './shell.js';
import { installTools } from './tools/tools.js';
import { installEntitiesPanel } from './ui/entities_panel.js';
import { installLayersPanel } from './ui/layers_panel.js';
import { installLegend } from './ui/legend.js';
import { showState } from './ui/notices.js';
import { installStatusBar } from './ui/status_bar.js';
import { installViewPanel } from './ui/view_panel.js';
import { installBookmarks } from './view/bookmarks.js';

function start() {
  const shell = new Shell(new Link());
  shell.addTool({
    id: 'look',
    label: 'Look around',
    icon: 'M6 3.5l12.5 8.5-5.7 1.3L10 19z',
    hint: 'Click an entity to follow it.',
    click: ({ entity }) => void (entity && shell.follow(entity.id)),
  });
  installStatusBar(shell);
  installLegend(shell);
  installLayersPanel(shell);
  installViewPanel(shell);
  installEntitiesPanel(shell);
  installTools(shell);
  installPanels(shell);
  installBookmarks(shell);
  shell.canvas.focus();
  return shell;
}

/** For tests and the browser's console: `(await import('./main.js')).shell`.
 * @type {Shell | undefined} */
export let shell;
try {
  shell = start();
} catch (error) {
  showState('Stopped', `The viewer cannot start: ${error instanceof Error ? error.message : error}`);
  throw error;
}
