# The whole public API. A name that is released here stays for good.

from .engine.rules.battle_views import Fighter as Fighter
from .engine.rules.battle_views import Fighters as Fighters
from .engine.rules.battle_views import Turn as Turn
from .engine.rules.choice_views import Choice as Choice
from .engine.rules.choice_views import Option as Option
from .engine.rules.choice_views import Options as Options
from .engine.rules.map_views import Exit as Exit
from .engine.rules.map_views import Exits as Exits
from .engine.rules.map_views import Place as Place
from .errors import NoSuchRunError as NoSuchRunError
from .errors import PegasusError as PegasusError
from .errors import Problem as Problem
from .errors import RunError as RunError
from .errors import WorldError as WorldError
from .stats import Estimate as Estimate
from .strategies.registry import battle as battle
from .strategies.registry import movement as movement
from .strategies.registry import player as player
from .strategies.registry import targeting as targeting
from .tools.batch import Broken as Broken
from .tools.batch import run_batch as run_batch
from .tools.check import Verdicts as Verdicts
from .tools.check import check as check
from .tools.compare import Comparison as Comparison
from .tools.compare import compare as compare
from .tools.explain import Explanation as Explanation
from .tools.explain import explain as explain
from .tools.init import init as init
from .tools.load import load as load
from .tools.plugins import Strategy as Strategy
from .tools.plugins import list_strategies as list_strategies
from .tools.plugins import load_plugin as load_plugin
from .tools.replay import Replay as Replay
from .tools.replay import replay as replay
from .tools.report import report as report
from .tools.result import Result as Result
from .tools.run import run as run
from .tools.sweep import Sweep as Sweep
from .tools.sweep import sweep as sweep
from .tools.tune import Tuning as Tuning
from .tools.tune import tune as tune
from .tools.validate import validate as validate
from .tools.watch import watch as watch
from .world.model import World as World

__version__: str
