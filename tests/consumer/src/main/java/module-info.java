module example {
  requires io.pollux.web;
  requires jdk.httpserver;
}
