export default function tearDown() {
  return globalThis.tearDownServers();
}
