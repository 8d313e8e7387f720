package io.pollux.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A headless browser with one page, which can reach nothing but loopback. */
public final class Chromium implements AutoCloseable {
  public final Tool tool;

  public Chromium(Path directory, String url) throws IOException {
    tool =
        new Tool(
            directory,
            List.of(
                "chromium",
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--ignore-certificate-errors",
                "--remote-debugging-port=0",
                "--user-data-dir=profile",
                url));
  }

  /** Its children would go on writing to the profile while that is being deleted. */
  @Override
  public void close() throws InterruptedException {
    List<ProcessHandle> children = tool.process.descendants().toList();
    tool.close();
    children.forEach(ProcessHandle::destroyForcibly);
    children.forEach(child -> child.onExit().join());
  }
}
