module example {
  requires io.pollux.http;
}
