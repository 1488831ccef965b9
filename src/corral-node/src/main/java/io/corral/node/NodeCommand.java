package io.corral.node;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

/** {@code corral node FILE}. */
@Command(name = "node", description = "Run a node until it gets SIGTERM or Ctrl-C.")
final class NodeCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "The node file, such as conf/node.yaml.")
  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  Path file;

  @Override
  public Integer call() throws InterruptedException {
    Logging.install();
    Logger log = System.getLogger(NodeCommand.class.getName());
    StandaloneNode node = new StandaloneNode(NodeFile.read(file, System.getenv()));
    CountDownLatch stopped = new CountDownLatch(1);
    Runnable stop =
        () -> {
          boolean wasRunning = node.isRunning();
          node.close();
          if (wasRunning) {
            log.log(Level.INFO, "Stopped");
          }
          stopped.countDown();
        };
    // The hook also runs when a failed start exits, and closes whatever had started by then.
    Runtime.getRuntime().addShutdownHook(new Thread(stop, "corral-stop"));
    try {
      node.start();
      log.log(Level.INFO, "Ready at " + node.url());
    } catch (CommandFailure failure) {
      if (!node.isClosed()) {
        throw failure;
      }
    }
    stopped.await();
    return ExitCode.OK;
  }
}
