// What the page has to say: a lasting notice of trouble, and messages that pass.
import { byId, element } from './dom.js';

const MESSAGE_MS = 4000;
const FAILURE_MS = 9000;
const MOST_MESSAGES = 3;

/** @param {string} text @param {boolean} [failure] */
export function notify(text, failure = false) {
  const messages = byId('messages');
  const message = element('p', { class: failure ? 'card bad' : 'card' }, text);
  messages.append(message);
  if (messages.childElementCount > MOST_MESSAGES) messages.firstElementChild?.remove();
  setTimeout(() => message.remove(), failure ? FAILURE_MS : MESSAGE_MS);
}

/**
 * @param {string} state a word or two for the status bar
 * @param {string} [trouble] what is wrong and what to do; absent when all is well
 */
export function showState(state, trouble = '') {
  byId('state').textContent = state;
  byId('state').classList.toggle('live', !trouble);
  byId('trouble').textContent = trouble;
  byId('trouble').hidden = !trouble;
}
