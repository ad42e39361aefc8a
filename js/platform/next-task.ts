const tasks: Array<() => void> = [];
let channel: MessageChannel | undefined;

/** Runs `task` once microtasks have drained. Unlike timers, messages are not slowed in a hidden tab. */
export function nextTask(task: () => void): void {
  if (channel === undefined) {
    channel = new MessageChannel();
    channel.port1.onmessage = () => tasks.shift()?.();
  }
  tasks.push(task);
  channel.port2.postMessage(null);
}
