package dev.ferry;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns a selector into a device (SELECT-1), or into the reasons there is none (SELECT-2). */
final class Selection {
  private static final Pattern ITEM = Pattern.compile("(auto)|(?!auto:)([^:]+)(?::(\\d{1,9}))?");

  private record Preference(String name, OptionalInt index) {}

  private final List<Provider> providers;
  private final LocalRank rank;

  Selection(List<Provider> providers, LocalRank rank) {
    this.providers = providers;
    this.rank = rank;
  }

  /** Applies {@code use} to each preference in turn, until one is available. */
  <R> R first(String selector, Function<Choice, R> use) {
    List<BackendUnavailableException> refusals = new ArrayList<>();
    List<Preference> preferences = parse(selector);
    for (Preference preference : preferences) {
      try {
        R result = use.apply(choose(preference));
        preferences.subList(0, refusals.size()).forEach(this::warnIfMisspelt);
        return result;
      } catch (BackendUnavailableException e) {
        refusals.add(e);
      }
    }
    String said = refusals.stream().map(Throwable::getMessage).collect(Collectors.joining(" "));
    throw new BackendUnavailableException(
        said + alternatives(preferences, said), refusals.getFirst().getCause());
  }

  private static List<Preference> parse(String selector) {
    List<Preference> preferences = new ArrayList<>();
    for (String item : Spelling.fold(requireNonNull(selector, "selector")).split(",", -1)) {
      Matcher parts = ITEM.matcher(item);
      if (parts.matches()) {
        String index = parts.group(3);
        preferences.add(
            index == null
                ? new Preference(item, OptionalInt.empty())
                : new Preference(parts.group(2), OptionalInt.of(Integer.parseInt(index))));
      } else if (!item.isEmpty()) {
        throw new IllegalArgumentException(
            "The backend selector '"
                + selector
                + "' is malformed. Write a name (cuda), name:index (opencl:1), or a list (cuda,cpu).");
      }
    }
    return preferences.isEmpty()
        ? List.of(new Preference("auto", OptionalInt.empty()))
        : preferences;
  }

  private Choice choose(Preference preference) {
    if (preference.name().equals("auto")) {
      return automatic();
    }
    Provider provider = find(preference.name()).orElseThrow(() -> notFound(preference.name()));
    return preference.index().isPresent()
        ? Choice.of(provider, preference.index().getAsInt(), rank)
        : Choice.among(provider, provider.usableDevices(), rank);
  }

  private Choice automatic() {
    List<Provider> cudaFirst = new ArrayList<>(providers);
    cudaFirst.sort(Comparator.comparing(provider -> !provider.name().equals("cuda")));
    for (Provider provider : cudaFirst) {
      List<DeviceInfo> gpus =
          provider.devices().stream().filter(info -> info.kind() == DeviceInfo.Kind.GPU).toList();
      if (!gpus.isEmpty()) {
        return Choice.among(provider, gpus, rank);
      }
    }
    Provider cpu =
        find("cpu")
            .orElseThrow(
                () ->
                    new BackendUnavailableException(
                        "No GPU was found, and dev.ferry:ferry-backend-cpu is not on the path."));
    return Choice.among(cpu, cpu.usableDevices(), rank);
  }

  private Optional<Provider> find(String name) {
    return providers.stream().filter(provider -> provider.name().equals(name)).findFirst();
  }

  private Optional<String> suggestion(String name) {
    return Spelling.suggestion(name, providers.stream().map(Provider::name).toList());
  }

  private BackendUnavailableException notFound(String name) {
    String jar =
        List.of("cpu", "cuda", "opencl").contains(name)
            ? "dev.ferry:ferry-backend-" + name
            : "its jar";
    return new BackendUnavailableException(
        "Backend '%s' was not found. %s"
            .formatted(
                name, suggestion(name).orElse("Put " + jar + " on the class or module path.")));
  }

  private void warnIfMisspelt(Preference skipped) {
    if (find(skipped.name()).isEmpty() && suggestion(skipped.name()).isPresent()) {
      Settings.warnOnce(String.valueOf(notFound(skipped.name()).getMessage()));
    }
  }

  private String alternatives(List<Preference> tried, String said) {
    StringBuilder text = new StringBuilder();
    List<String> usable = new ArrayList<>();
    boolean explainAll = tried.stream().anyMatch(preference -> find(preference.name()).isEmpty());
    for (Provider provider : providers) {
      Optional<String> reason = provider.unavailableReason();
      if (reason.isEmpty()) {
        usable.add(provider.name());
      } else if (explainAll && !said.contains("'" + provider.name() + "' is unavailable")) {
        text.append(" Backend '%s' is unavailable: %s".formatted(provider.name(), reason.get()));
      }
    }
    return text
        + (usable.isEmpty()
            ? " No backend is usable; dev.ferry:ferry-backend-cpu needs only a JDK."
            : " You can set -Dferry.backend to one of: " + String.join(", ", usable) + ".");
  }
}
