/** The pages take their types from the server's modules, which are then checked here too, against a browser's `fetch`. */
interface RequestInit {
  client?: Deno.HttpClient;
}
