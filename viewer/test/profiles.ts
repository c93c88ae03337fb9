/** Small synthetic profiles, as the XML of `xctrace export`. */

const COLUMNS = { time: 'sample-time', thread: 'thread', weight: 'weight', stack: 'backtrace' };
const THREAD =
  '<thread id="1" fmt="main 0x7 (app, pid: 5)"><tid>7</tid><process fmt="app (5)"><pid>5</pid></process></thread>';

/** Each sample is its functions from the outermost on, joined by ";", and its milliseconds. */
export function xctraceXml(samples) {
  const columns = Object.entries(COLUMNS).map(
    ([name, type]) => `<col><mnemonic>${name}</mnemonic><engineering-type>${type}</engineering-type></col>`,
  );
  const rows = samples.map(([stack, milliseconds], index) => {
    const frames = stack.split(';').map((name) => `<frame name="${name.replaceAll('<', '&lt;')}"/>`);
    const thread = index === 0 ? THREAD : '<thread ref="1"/>';
    const backtrace = `<backtrace>${frames.reverse().join('')}</backtrace>`;
    return `<row><sample-time>${index * 1e6}</sample-time>${thread}<weight>${milliseconds * 1e6}</weight>${backtrace}</row>`;
  });
  const schema = `<schema name="time-profile">${columns.join('')}</schema>`;
  return `<?xml version="1.0"?>\n<trace-query-result><node>${schema}\n${rows.join('\n')}</node></trace-query-result>\n`;
}
