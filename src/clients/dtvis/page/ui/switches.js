// A setting that is on or off, as a checkbox that keeps up with it.
import { checkbox, field } from './dom.js';

/**
 * @param {import('../shell.js').Shell} shell
 * @param {import('../settings.js').Switch} name
 * @param {string} label
 * @param {string} [key]
 */
export function settingSwitch(shell, name, label, key) {
  const box = checkbox((checked) => shell.set({ [name]: checked }));
  const show = () => (box.checked = shell.settings[name]);
  show();
  shell.on('settings', show);
  if (key) shell.keys.bind('Showing', key, label, () => shell.set({ [name]: !shell.settings[name] }));
  return field(label, box);
}
