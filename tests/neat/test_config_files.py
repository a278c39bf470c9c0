"""neat-python's config files: each setting acts as it does there, or is reported."""

import dataclasses
import random
import re
import statistics
import warnings

import neat
import pytest

import rewardsmith as rs
from rewardsmith.neat import files
from rewardsmith.neat.files._keys import KEYS, REQUIRED
from rewardsmith.neat.interop._configs import settings_of
from tests.neat.scripts import CLASSES, XOR, config_file, edited, line_of, their_config

pytestmark = pytest.mark.filterwarnings("ignore::rewardsmith.ConfigWarning")


def read(folder, text=None, **changes):
    return rs.NeatConfig.from_file(config_file(folder, text, **changes))


def notes_on(path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        rs.NeatConfig.from_file(path)
    return "\n".join(str(each.message) for each in caught)


def test_a_file_sets_every_field(tmp_path):
    expected = {
        "n_inputs": 2, "n_outputs": 1, "population": 150, "n_hidden": 0, "recurrent": False,
        "initial_connection": "full_direct", "connected_share": 1, "enabled_share": 1,
        "weight": rs.Trait(mutate_rate=0.8), "bias": rs.Trait(mutate_rate=0.7),
        "response": rs.Trait(
            init_mean=1, init_stdev=0, mutate_rate=0, mutate_power=0, replace_rate=0
        ),
        "activation": rs.Choice("sigmoid", ("sigmoid",)), "aggregation": rs.Choice("sum", ("sum",)),
        "power_octaves": 0, "enable_rate": 0.005, "disable_rate": 0.005,
        "node_add_prob": 0.2, "node_delete_prob": 0.2, "conn_add_prob": 0.5, "conn_add_tries": 20,
        "conn_delete_prob": 0.5, "single_structural_mutation": False,
        "structural_mutation_surer": False, "compatibility_threshold": 3,
        "compatibility_disjoint_coefficient": 1, "compatibility_weight_coefficient": 0.5,
        "inherit_species": False, "target_species": 0, "species_fitness_func": "max",
        "max_stagnation": 20, "species_elitism": 2, "reset_on_extinction": False, "elitism": 2,
        "survival_threshold": 0.2, "crossover_rate": 1, "min_species_size": 2, "size_inertia": 0.5,
    }  # fmt: skip
    assert vars(read(tmp_path)) == expected


def test_the_keys_are_those_of_neat_python(tmp_path):
    their_config(tmp_path).save(tmp_path / "saved.cfg")
    saved = files.read_settings(tmp_path / "saved.cfg")
    assert saved.lines.keys() == saved.values.keys()
    assert not saved.notes
    assert rs.NeatConfig.from_file(tmp_path / "saved.cfg") == read(tmp_path)


def test_missing_keys_take_neat_pythons_defaults(tmp_path):
    optional = [name for name, key in KEYS.items() if key.default is not REQUIRED]
    insisted_on = {
        "no_fitness_termination": False,
        "activation_options": "sigmoid",
        "aggregation_options": "sum",
    }
    path = config_file(tmp_path, **dict.fromkeys(optional) | insisted_on)
    assert files.read_settings(path).values == settings_of(neat.Config(*CLASSES, path)).values
    assert "single_structural_mutation = False: as documented" in notes_on(path)
    text = edited(**dict.fromkeys(optional))
    assert read(tmp_path, text[: text.index("[DefaultStagnation]")]) == read(tmp_path, text)


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text[text.index("[NEAT]") :],
        lambda text: re.sub(" *= ", "\t=\t", text),
        lambda text: re.sub(" *= ", ": ", text),
        lambda text: text.replace("\n", " # déjà = 1\n"),
        lambda text: text.replace("\n", ";0.8\n"),
        lambda text: text.replace("\n", "\n    "),
        lambda text: text.replace("= sigmoid", "=\n  sigmoid"),
        lambda text: "My experiment\n" + text + "[Mine]\npop_size = 3\nfree text\n",
        lambda text: text + "[NEAT]\npop_size = 150",
        str.upper,
        str.lower,
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, retype):
    assert read(tmp_path, retype(XOR)) == read(tmp_path)


@pytest.mark.parametrize(
    ("key", "value", "advice"),
    [
        ("pop_size", "0", "set it to a number from 1"),
        ("pop_size", "1.5", "whole number"),
        ("num_inputs", "10000000", "from 1 to 100,000"),
        ("conn_add_prob", "0,5", "must be a number"),
        ("conn_add_prob", "nan", "must be a number"),
        ("weight_init_stdev", "-1", "must not be negative"),
        ("weight_max_value", "-40.0", "not be below weight_min_value"),
        ("feed_forward", "maybe", "True or False"),
        ("initial_connection", "partial", "as in partial 0.5"),
        ("initial_connection", "ful", "did you mean 'full'"),
        ("activation_default", "my_sinc", "neat_python_task"),
        ("aggregation_options", "sum l2", "neat_python_task"),
        ("time_constant_mutate_rate", "0.5", "CTRNN.*Remove the time_constant keys"),
    ],
)
def test_what_cannot_work_gets_the_file_the_line_and_the_way_forward(tmp_path, key, value, advice):
    path = config_file(tmp_path, **{key: value})
    where = f"test.cfg, line {line_of(path, key)}: {key} = {value}"
    with pytest.raises(ValueError, match=f"{where}: .*{advice}"):
        rs.NeatConfig.from_file(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            XOR.replace("DefaultGenome", "Lander"),
            r"line 10: \[Lander\] .* Rename it \[DefaultGenome",
        ),
        (edited(num_hidden=None), r"line 10: \[DefaultGenome\] needs num_hidden"),
        (XOR + "elitism = 3", "elitism has another value on line"),
        (XOR + "elitism 3", "expected key = value"),
        (edited(pop_size=0, activation_default="x"), "pop_size = 0.*\n.*activation_default = x"),
        ("", r"no \[NEAT\] section"),
        ("PK\3\4\0\0", "not a text file"),
        ("[phenotype]\ninput_nodes = 2\n[genetic]\npop_size = 9", "before 0.92"),
        (XOR * 100, "limit of 100,000 bytes"),
    ],
    ids=range(9),
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)


def test_a_config_that_disagrees_with_the_task_is_told_so(tmp_path):
    with pytest.raises(ValueError, match="line 11: num_inputs = 2: the task has 16"):
        rs.NeatConfig.from_file(config_file(tmp_path), n_inputs=16, n_outputs=1)


def test_whatever_is_left_out_is_named(tmp_path):
    text = edited(seed=4, conn_add_probb=1, time_constant_max_value=3, species_elitism=0, elitism=9)
    notes = notes_on(config_file(tmp_path, text + "pop_size = 3\n[Mine]\nspeed = 2\n"))
    for part in (
        "fitness_criterion, fitness_threshold, no_fitness_termination: left out",
        "seed = 4: left out",
        "conn_add_probb is left out: neat-python 2.0 has no such setting; is it conn_add_prob?",
        "time_constant_max_value = 3.0: the time_constant keys are left out",
        "pop_size is left out: it belongs in [NEAT]",
        "[Mine] is left out",
        "species_elitism = 0: the species with the best genome outlives",
        "elitism = 9: minimum sizes may take only half of pop_size, so there are at most 8 species",
    ):
        assert part in notes
    assert not notes_on(config_file(tmp_path, no_fitness_termination=True))


@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize("num_hidden", [0, 2])
@pytest.mark.parametrize("kind", neat.genome.DefaultGenomeConfig.allowed_connectivity)
def test_the_first_genomes_are_wired_as_neat_pythons(tmp_path, kind, num_hidden, feed_forward):
    changes = {
        "initial_connection": f"{kind} 0.5" if "partial" in kind else kind,
        "num_hidden": num_hidden, "feed_forward": feed_forward,
        "num_inputs": 3, "num_outputs": 2, "pop_size": 30,
    }  # fmt: skip
    config = their_config(tmp_path, **changes)
    config.pop_size, theirs = 1, []
    for key in range(30):
        config.genome_config.node_indexer = None  # or each genome's hidden nodes get new keys
        theirs += neat.Population(config, seed=key).population.values()
    ours = [x.to_neat_python() for x in rs.Neat(read(tmp_path, **changes), seed=1).ask()]

    def wiring(genomes):
        sizes = {(len(genome.nodes), len(genome.connections)) for genome in genomes}
        return sizes, {ends for genome in genomes for ends in genome.connections}

    assert wiring(ours) == wiring(theirs)


def test_mutation_changes_genes_as_often_and_as_far_as_neat_pythons(tmp_path):
    changes = dict.fromkeys(
        ["node_add_prob", "node_delete_prob", "conn_add_prob", "conn_delete_prob"], 0
    )
    changes |= {
        "pop_size": 3000, "enabled_mutate_rate": 0.2, "enabled_rate_to_true_add": 0.4,
        "weight_mutate_rate": 0.3, "weight_replace_rate": 0.2, "weight_init_type": "uniform",
        "activation_options": "sigmoid tanh relu", "activation_mutate_rate": 0.3,
        "response_mutate_rate": 0.5, "response_mutate_power": 2, "response_max_value": 1.5,
    }  # fmt: skip
    parent = rs.Genome(
        2, 1, (rs.Node(0),), (rs.Connection(-1, 0, 5), rs.Connection(-2, 0, 5, False))
    )
    engine = rs.Neat(read(tmp_path, **changes), seed=1, genomes=[parent])
    ours = [genome.to_neat_python() for genome in engine.ask()]
    theirs, config = [parent.to_neat_python() for _ in ours], their_config(tmp_path, **changes)
    random.seed(1)
    for genome in theirs:
        genome.mutate(config.genome_config)
    for measure in (
        lambda genome: genome.connections[-1, 0].enabled,
        lambda genome: genome.connections[-2, 0].enabled,
        lambda genome: genome.connections[-1, 0].weight == 5,
        lambda genome: abs(genome.connections[-1, 0].weight) < 1,
        lambda genome: genome.nodes[0].activation == "tanh",
        lambda genome: genome.nodes[0].response,
        lambda genome: abs(genome.nodes[0].bias),
    ):
        found, expected = (list(map(float, map(measure, side))) for side in (ours, theirs))
        error = statistics.stdev(expected) * (2 / len(ours)) ** 0.5
        assert statistics.fmean(found) == pytest.approx(statistics.fmean(expected), abs=4 * error)


def test_species_form_as_neat_pythons_do(tmp_path):
    changes = {"compatibility_threshold": 2.0, "elitism": 0, "min_species_size": 1}
    config, engine = their_config(tmp_path, **changes), rs.Neat(read(tmp_path, **changes), seed=2)
    theirs = neat.DefaultSpeciesSet(config.species_set_config, neat.reporting.ReporterSet())
    for number in range(6):
        generation = engine.ask()
        keys = range(1000 * number, 1000 * number + len(generation))
        genomes = {key: x.to_neat_python(key) for key, x in zip(keys, generation, strict=True)}
        theirs.speciate(config, genomes, number)
        assert generation.species == [theirs.get_species_id(key) - 1 for key in keys]
        engine.tell([abs(genome.nodes[0].bias) for genome in generation])
    assert engine.n_species > 5


@pytest.mark.parametrize(("tries", "share"), [(1, 0.5), (20, 1)])
def test_further_tries_make_conn_add_prob_the_chance_of_a_new_connection(tries, share):
    others = dict.fromkeys(["node_add_prob", "conn_delete_prob"], 0)
    config = rs.NeatConfig(
        n_inputs=2, n_outputs=1, population=1000, conn_add_prob=1, conn_add_tries=tries, **others
    )
    half_wired = rs.Genome(2, 1, (rs.Node(0),), (rs.Connection(-1, 0, 1),))
    mutants = rs.Neat(config, seed=1, genomes=[half_wired]).ask()
    assert statistics.fmean(len(x.connections) - 1 for x in mutants) == pytest.approx(
        share, abs=0.05
    )


@pytest.mark.parametrize(
    ("reset", "species_elitism", "restarts"), [(True, 0, [4, 8]), (False, 0, []), (True, 1, [])]
)
def test_reset_on_extinction_starts_afresh_once_all_have_stagnated(
    tmp_path, reset, species_elitism, restarts
):
    changes = {"species_elitism": species_elitism, "max_stagnation": 3}
    config = read(tmp_path, reset_on_extinction=reset, compatibility_threshold=99, **changes)
    engine, fresh = rs.Neat(config, seed=1), []
    for number in range(10):
        generation = engine.ask()
        is_fresh = all((len(x.nodes), x.n_enabled) == (1, 2) for x in generation)
        assert generation.restarted == (is_fresh and number > 0)
        fresh += [number] * generation.restarted
        engine.tell([0] * len(generation))
    assert fresh == restarts


def test_our_settings_are_written_for_neat_python_with_what_it_lacks_named(tmp_path):
    config = read(
        tmp_path, initial_connection="partial 0.25", num_hidden=1, enabled_default="random"
    )
    with pytest.warns(rs.ConfigWarning, match="^target_species = 5: neat-python acts as with 0$"):
        dataclasses.replace(config, target_species=5).to_file(tmp_path / "ours.cfg")
    assert rs.NeatConfig.from_file(tmp_path / "ours.cfg") == config
    theirs = neat.Config(*CLASSES, tmp_path / "ours.cfg").genome_config
    assert (theirs.initial_connection, theirs.connection_fraction) == ("partial_nodirect", 0.25)
