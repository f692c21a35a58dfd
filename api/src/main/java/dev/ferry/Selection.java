package dev.ferry;

import dev.ferry.Selector.Preference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Turns a selector into a device (SELECT-1), or into the reasons there is none (SELECT-2). */
final class Selection {
  private final List<Provider> providers;
  private final LocalRank rank;
  private final Selector grammar;

  Selection(List<Provider> providers, LocalRank rank) {
    this.providers = providers;
    this.rank = rank;
    grammar = new Selector(providers.stream().map(Provider::name).toList());
  }

  /** Applies {@code use} to each preference in turn, until one is available. */
  <R> R first(String selector, Function<Choice, R> use) {
    List<BackendUnavailableException> refusals = new ArrayList<>();
    Set<Provider> refused = new HashSet<>();
    List<Preference> preferences = grammar.parse(selector);
    for (Preference preference : preferences) {
      Optional<Provider> provider = providerFor(preference);
      try {
        R result = use.apply(choose(provider.orElseThrow(() -> notFound(preference)), preference));
        preferences.subList(0, refusals.size()).forEach(this::warnOfSlip);
        if (preference.name().equals(Selector.AUTO) && gpus(provider.get()).isEmpty()) {
          providers.forEach(Provider::warnIfUnregistered);
        }
        return result;
      } catch (BackendUnavailableException e) {
        refusals.add(e);
        provider.ifPresent(refused::add);
      }
    }
    String said = refusals.stream().map(Throwable::getMessage).collect(Collectors.joining(" "));
    boolean allNamed = preferences.stream().allMatch(wanted -> find(wanted.name()).isPresent());
    throw new BackendUnavailableException(
        said + (allNamed ? "" : otherReasons(refused)) + alternatives(),
        refusals.getFirst().getCause());
  }

  /** A backend that is itself named "gpu" keeps that name. */
  private Optional<Provider> providerFor(Preference preference) {
    return switch (preference.name()) {
      case Selector.AUTO -> bestWithGpus().or(() -> find("cpu"));
      case Selector.GPU -> find(Selector.GPU).or(this::bestWithGpus);
      default -> find(preference.name());
    };
  }

  private Choice choose(Provider provider, Preference preference) {
    List<DeviceInfo> devices = provider.usableDevices();
    boolean named = provider.name().equals(preference.name());
    List<DeviceInfo> eligible = named || gpus(provider).isEmpty() ? devices : gpus(provider);
    if (preference.index().isEmpty()) {
      return Choice.among(provider, eligible, rank);
    }
    int index = preference.index().getAsInt();
    if (!named && index >= eligible.size()) {
      throw new BackendUnavailableException(
          "There is no GPU %s. Backend '%s' has %s: %s."
              .formatted(index, provider.name(), eligible.size(), eligible));
    }
    return Choice.of(provider, named ? index : eligible.get(index).index(), rank);
  }

  private Optional<Provider> bestWithGpus() {
    List<Provider> cudaFirst = new ArrayList<>(providers);
    cudaFirst.sort(Comparator.comparing(provider -> !provider.name().equals("cuda")));
    return cudaFirst.stream().filter(provider -> !gpus(provider).isEmpty()).findFirst();
  }

  private static List<DeviceInfo> gpus(Provider provider) {
    return provider.devices().stream().filter(info -> info.kind() == DeviceInfo.Kind.GPU).toList();
  }

  private Optional<Provider> find(String name) {
    return providers.stream().filter(provider -> provider.name().equals(name)).findFirst();
  }

  private BackendUnavailableException notFound(Preference wanted) {
    String name = wanted.name();
    return new BackendUnavailableException(
        switch (name) {
          case Selector.AUTO ->
              "No GPU was found, and dev.ferry:ferry-backend-cpu is not on the path.";
          case Selector.GPU ->
              find("cuda").or(() -> find("opencl")).isPresent()
                  ? "No GPU was found."
                  : "No GPU was found. Put dev.ferry:ferry-backend-cuda or"
                      + " dev.ferry:ferry-backend-opencl on the class or module path.";
          default ->
              "Backend '%s' was not found. %s"
                  .formatted(name, grammar.correction(wanted).orElseGet(() -> whereToFind(name)));
        });
  }

  private static String whereToFind(String name) {
    return Services.OWN_BACKENDS.containsKey(name)
        ? "Put dev.ferry:ferry-backend-" + name + " on the class or module path."
        : Selector.otherWord(name).map(advice -> advice + " If not, put").orElse("Put")
            + " its jar on the class or module path. "
            + Services.MERGING;
  }

  /** A list goes on past a backend that is absent, which must not hide a mistake. */
  private void warnOfSlip(Preference skipped) {
    Optional<Provider> provider = find(skipped.name());
    provider.ifPresent(Provider::warnIfUnregistered);
    if (skipped.name().equals(Selector.GPU)) {
      providers.forEach(Provider::warnIfUnregistered);
    } else if (provider.isEmpty() && grammar.correction(skipped).isPresent()) {
      Settings.warnOnce(String.valueOf(notFound(skipped).getMessage()));
    }
  }

  /** Returns why each provider is unavailable, but for the {@code refused}, which have said so. */
  private String otherReasons(Set<Provider> refused) {
    return providers.stream()
        .filter(provider -> !refused.contains(provider) && provider.devices().isEmpty())
        .map(provider -> " " + provider.refusal())
        .collect(Collectors.joining());
  }

  private String alternatives() {
    List<String> usable =
        providers.stream().filter(each -> !each.devices().isEmpty()).map(Provider::name).toList();
    if (usable.isEmpty()) {
      return find("cpu").isPresent()
          ? " No backend is usable."
          : " No backend is usable; dev.ferry:ferry-backend-cpu needs only a JDK.";
    }
    return " You can set -Dferry.backend to one of: " + String.join(", ", usable) + ".";
  }
}
