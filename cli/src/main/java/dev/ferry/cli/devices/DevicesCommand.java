package dev.ferry.cli.devices;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.Ferry;
import dev.ferry.cli.shell.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code ferry devices}. */
@Command(name = "devices", description = "List each backend's devices, or why it has none.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
public final class DevicesCommand implements Runnable {
  @Spec private CommandSpec command;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public void run() {
    try (Device device = Ferry.open()) {
      print(Inventory.take(Inventory.Selected.of(device)));
    } catch (BackendUnavailableException e) {
      // The list is what helps most when the selector is wrong.
      print(Inventory.take(null));
      throw e;
    }
  }

  /** Writes once, so that the lines of several ranks do not interleave. */
  private void print(Inventory inventory) {
    String text = json ? Text.json(inventory) + "\n" : inventory.text();
    command.commandLine().getOut().append(text).flush();
  }
}
