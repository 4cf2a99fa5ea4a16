"""Cases for Python's own features, and for what a process may do to itself and in its folder."""

LANGUAGE = {
    "underscores": ["1", "2", "3;", "None", "seen = _, __, ___"],
    "own_underscore": ["for _ in range(3): pass", "5", "seen = _"],
    "docstring_cell": ['"""Text."""\nx = __doc__'],
    "future_import": ["from __future__ import annotations", "def f(a: Later): pass", "x: Later"],
    "annotations": ["x: int = 1", "seen = dict(__annotations__)"],
    "main": ["name = __name__", "import __main__ as _m\nsame = _m.name is name", "__file__"],
    "walrus_and_match": ["[y := 2]", "match [y]:\n    case [n]: z = n"],
    "exception_groups": ["try:\n    raise ExceptionGroup('', [OSError()])\nexcept* OSError: x = 1"],
    "handled_errors": [
        "def f():\n    try: open('absent')\n    except OSError as e: return e.errno",
        "x = f()",
    ],
    "last_error": ["1 / 0", "import sys\nkind = sys.last_type"],
    "failing_loop": ["w = []", "for i in range(3):\n    w.append(i)\n    if i == 2: plt.plot(w)"],
    "system_exit": ["import sys\nsys.exit(1)", "raise KeyboardInterrupt", "x = 1"],
    "get_source": ["\ndef f():\n    return 1", "import inspect\ntext = inspect.getsource(f)"],
    "pickle": [
        "class A:\n    x = 1\ndef f(): pass",
        "import pickle\nsame = pickle.loads(pickle.dumps(f)) is f",
        "x = pickle.loads(pickle.dumps(A())).x",
    ],
    "dataclasses": [
        "import dataclasses, enum, typing",
        "@dataclasses.dataclass\nclass A:\n    x: 'int' = 1",
        "a, hints, e = A(), typing.get_type_hints(A), enum.Enum('E', 'a b').b",
    ],
    "doctest_and_unittest": [
        "def f():\n    '''\n    >>> 1\n    1\n    '''",
        "import doctest, unittest\ndoctest.run_docstring_examples(f, {})",
        "class T(unittest.TestCase):\n    def test(self): pass",
        "ran = unittest.main(argv=[''], exit=False).result.testsRun",
    ],
    "context_settings": [
        "import decimal, numpy as np\ndecimal.getcontext().prec = 3\n"
        "np.set_printoptions(precision=2)",
        "x = decimal.Decimal(1) / 3, str(np.ones(1) / 3)",
        "np.set_printoptions(precision=8)\ndecimal.getcontext().prec = 28",
    ],
    "recursion": ["def f(n): return n and f(n - 1)", "x = f(800)", "f(10**5)"],
    "warnings": [
        "import warnings",
        "with warnings.catch_warnings(action='error'): warnings.warn('a')",
    ],
    "recorded_warnings": [
        "import warnings\nwith warnings.catch_warnings(record=True) as _seen: warnings.warn('b')",
        "x = len(_seen)",
    ],
    "redirected_output": [
        "import io, sys\n_real, sys.stdout = sys.stdout, io.StringIO()",
        "print(1)",
        "text, sys.stdout = sys.stdout.getvalue(), _real",
    ],
    "logging": [
        "import logging, sys\n_log = logging.Logger('a')\n"
        "_log.addHandler(logging.StreamHandler(sys.stdout))",
        "_log.warning('later')",
    ],
    "in_a_notebook": [
        "kind = type(get_ipython()).__name__\nis_kernel = 'IPKernelApp' in get_ipython().config"
    ],
    "display": [
        "from IPython.display import HTML, clear_output\nx = display(HTML('a'))\nclear_output()",
        "_handle = display(1, display_id=True)\n_handle.update(2)",
    ],
    "events": [
        "seen = []\ndef _before(info): seen.append(info.raw_cell[:1])",
        "get_ipython().events.register('pre_run_cell', _before)",
        "1",
        "get_ipython().events.unregister('pre_run_cell', _before)",
    ],
    "widgets": [
        "import ipywidgets as _w\n_s, seen = _w.IntSlider(1), []",
        "_s.observe(lambda change: seen.append(change.new), 'value')\n_s.value = 2",
        "_w.interact(lambda n=3: seen.append(n));",
        "with _w.Output(): seen.append(4)",
    ],
    "await": [
        "import asyncio\nx = await asyncio.gather(asyncio.sleep(0, 1), asyncio.sleep(0.01, 2))",
        "async def _numbers():\n    yield 1\ny = [n async for n in _numbers()]",
        "async with asyncio.timeout(0.01): await asyncio.sleep(5)",
    ],
    "tasks": [
        "import asyncio\n_task = asyncio.create_task(asyncio.sleep(0.01, 1))",
        "x = await _task",
        "_quick = asyncio.ensure_future(asyncio.sleep(0, 2))",
        "y = _quick.result(), asyncio.get_running_loop().is_running()",
    ],
    "asyncio_run": ["import asyncio\nasyncio.run(asyncio.sleep(0))"],
    "asyncio_subprocess": [
        "import asyncio\n_p = await asyncio.create_subprocess_exec('echo', 'a', stdout=-1)",
        "x = await _p.communicate(), await asyncio.to_thread(abs, -1)",
    ],
}

SQUARE = "import multiprocessing as mp\ndef square(x): return x * x"
POOL_SCRIPT = (
    "%%writefile pool.py\nimport multiprocessing as mp, sys\nif __name__ == '__main__':\n"
    "    with mp.get_context(sys.argv[1]).Pool(2) as pool: print(pool.map(abs, [-1, -2]))"
)
PROCESS = {
    "proc_self": [
        "sizes = [bool(open(f'/proc/self/{f}').read()) for f in ('maps', 'status', 'statm')]",
        "import os\nfds = bool(os.listdir('/proc/self/fd'))",
        "own = open(f'/proc/{os.getpid()}/stat').read().split()[0] == str(os.getpid())",
    ],
    "proc_self_in_a_child": [
        "import subprocess\nx = subprocess.check_output(['head', '-1', '/proc/self/status'])"
    ],
    "psutil": [
        "import psutil, subprocess",
        "_me, _child = psutil.Process(), subprocess.Popen(['sleep', '5'])",
        "x = _me.memory_info().rss > 0, _me.num_threads() > 0, psutil.virtual_memory().total",
        "found = _child.pid in [child.pid for child in _me.children()]",
        "_child.kill()\nstatus = _child.wait()",
    ],
    "threadpoolctl": [
        "import numpy, threadpoolctl\nwith threadpoolctl.threadpool_limits(1): x = 1",
        "found = bool(threadpoolctl.threadpool_info())",
    ],
    "pool": [SQUARE, "with mp.Pool(2) as _pool: x = _pool.map(square, range(4))"],
    "pool_random_numbers": [
        "import multiprocessing as mp, random, time\ndef draw(_):\n    time.sleep(0.1)\n"
        "    return random.random()",
        "with mp.Pool(2) as _pool: distinct = len(set(_pool.map(draw, range(4), 1)))",
    ],
    "pool_in_a_subprocess": [POOL_SCRIPT, *(f"!python pool.py {m}" for m in ("fork", "spawn"))],
    "pool_by_fork_server": [POOL_SCRIPT, "!python pool.py forkserver"],
    "spawned_pool": [SQUARE, "with mp.get_context('spawn').Pool(1) as _p: x = _p.map(abs, [-1])"],
    "manager": [SQUARE, "with mp.Manager() as _m:\n    _d = _m.dict(a=1)\n    x = dict(_d)"],
    "queues_and_locks": [
        SQUARE,
        "_q, _lock, _v = mp.Queue(), mp.Lock(), mp.Array('i', 2)\n"
        "def _work():\n    with _lock: _v[0] = 3\n    _q.put(4)",
        "_p = mp.Process(target=_work)\n_p.start()\nx = _q.get(), _p.join(), _v[:]",
    ],
    "shared_memory": [
        "from multiprocessing.shared_memory import SharedMemory\n_a = SharedMemory(None, True, 9)",
        "_b = SharedMemory(_a.name)\n_a.buf[0] = 7\nx = _b.buf[0]\n_a.unlink()",
        "SharedMemory(_a.name)",
    ],
    "anonymous_memory": [
        "import mmap, os\n_m = mmap.mmap(-1, 9)",
        "if not (_pid := os.fork()): _m[0] = 7; os._exit(0)",
        "x = os.waitpid(_pid, 0)[1], _m[0]",
        "_fd = __import__('ctypes').CDLL(None).memfd_create(b'a', 0)\n"
        "y = os.write(_fd, b'ab'), os.pread(_fd, 2, 0)",
    ],
    "executors": [
        "from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor",
        "with ProcessPoolExecutor(2) as _pool: x = list(_pool.map(abs, [-1]))",
        "_future = ThreadPoolExecutor(1).submit(sum, range(10**6))",
        "y = _future.result()",
    ],
    "joblib": [
        "import joblib, numpy as np",
        "_jobs = (joblib.delayed(np.sum)(np.ones(10**6)) for _ in 'ab')",
        "x = joblib.Parallel(2)(_jobs)",
        "y = joblib.Memory('cache', verbose=0).cache(np.sum)([1])",
    ],
    "signals": [
        "import os, signal, time\nseen = []\n"
        "_old = signal.signal(signal.SIGALRM, lambda *a: seen.append(1))",
        "signal.setitimer(signal.ITIMER_REAL, 0.01)\ntime.sleep(0.1)",
        "os.kill(os.getpid(), signal.SIGALRM)\nsignal.signal(signal.SIGALRM, _old);",
    ],
    "own_interrupt": ["import signal\nsignal.raise_signal(signal.SIGINT)", "x = 1"],
    "process_groups": [
        "import os, subprocess\n_p = subprocess.Popen(['sleep', '5'], start_new_session=True)",
        "os.killpg(os.getpgid(_p.pid), 15)\nstatus = _p.wait()",
    ],
    "priority_and_limits": [
        "import resource, subprocess\nx = subprocess.check_output(['nice', '-n', '1', 'true'])",
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
        "_files = [open('case.ipynb') for _ in range(600)]\ndel _files",
    ],
    "modes_and_times": [
        "import os, shutil",
        "open('a', 'w').write('text')\nos.chmod('a', 0o750)\nos.utime('a', (5, 6))",
        "shutil.copy2('a', 'b')\nos.truncate('b', 2)",
        "x = oct(os.stat('b').st_mode), os.stat('a').st_mtime, os.path.getsize('b')",
    ],
    "links_and_pipes": [
        "import os\nos.makedirs('a/b')\nopen('a/f', 'w').close()\nos.rename('a/f', 'a/b/f')",
        "os.link('a/b/f', 'hard')\nos.symlink('hard', 'soft')\nos.mkfifo('pipe')",
        "x = os.stat('soft').st_nlink, sorted(os.listdir('a/b'))",
    ],
    "temporary_files": [
        "import os, tempfile\n_kept = tempfile.NamedTemporaryFile()",
        "with tempfile.TemporaryDirectory() as _folder: x = os.listdir(_folder)",
        "with tempfile.TemporaryFile() as _file: y = _file.write(b'a')",
    ],
    "file_locks": [
        "import fcntl\n_a, _b = open('lock', 'w'), open('lock')\nfcntl.flock(_a, fcntl.LOCK_EX)",
        "fcntl.flock(_b, fcntl.LOCK_EX | fcntl.LOCK_NB)",
    ],
    "databases": [
        "import shelve, sqlite3\n_db = sqlite3.connect('a.db')",
        "_db.execute('pragma journal_mode=wal');",
        "_db.executescript('create table t(x); insert into t values (1)');",
        "x = _db.execute('select * from t').fetchall()\n_db.close()",
        "with shelve.open('shelf') as _shelf: _shelf['a'] = 1",
    ],
    "memory_maps": [
        "import numpy as np\n_m = np.memmap('m', mode='w+', shape=3)\n_m[0] = 1\n_m.flush()",
        "x = np.fromfile('m', 'u1')",
    ],
    "unix_sockets": [
        "import socket",
        "_server, _client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)",
        "_server.bind('s')\n_server.listen()\n_client.connect('s')\n_other = _server.accept()[0]",
        "socket.send_fds(_client, [b'a'], [0])\nx = socket.recv_fds(_other, 1, 1)[0]",
    ],
    "about_the_machine": [
        "import getpass, locale, os, platform, shutil, socket, uuid, zoneinfo",
        "x = getpass.getuser(), platform.platform(), socket.gethostname(), locale.getencoding()",
        "y = len(os.getloadavg()), shutil.disk_usage('.').total > 0, uuid.uuid4().version",
        "z = zoneinfo.ZoneInfo('Europe/London')",
    ],
    "tracers": [
        "import sys\nseen = []\ndef f(): pass\n"
        "def _trace(frame, event, argument): seen.extend({frame.f_code.co_name} & {'f'})",
        "sys.settrace(_trace)\nf()\nsys.settrace(None)",
    ],
    "profilers": [
        "import cProfile, tracemalloc\ntracemalloc.start()",
        "x = cProfile.Profile().runcall(abs, -1)",
        "y = tracemalloc.get_traced_memory()[1] > 0\ntracemalloc.stop()",
    ],
}

LIBRARY_USE = {
    "kmeans": [
        "from sklearn.cluster import KMeans\n"
        "x = KMeans(2, random_state=0).fit([[0], [1], [5]]).cluster_centers_"
    ],
    "grid_search": [
        "from sklearn import datasets, model_selection, svm",
        "_search = model_selection.GridSearchCV(svm.SVC(), {'C': [1, 2]}, n_jobs=-1)",
        "x = _search.fit(*datasets.load_iris(return_X_y=True)).best_score_",
    ],
    "table_printing": ["import pandas as pd\nprint(pd.DataFrame([range(30)] * 70))"],
    "saved_figure": ["import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('f.png')"],
}

OPTIONAL_LIBRARY_USE = {
    "data_loader": [
        "import torch\nfrom torch.utils.data import DataLoader",
        "x = list(DataLoader(torch.arange(300.0), batch_size=2, num_workers=2))",
        "y = torch.ones(2).share_memory_()",
    ],
    "torch_saving": [
        "import torch\n_layer = torch.nn.Linear(2, 1)\ntorch.save(_layer.state_dict(), 'w.pt')",
        "torch.optim.Adam(_layer.parameters()).step()\nx = torch.load('w.pt')",
    ],
    "torch_script": [
        "import torch\n@torch.jit.script\ndef _double(x): return 2 * x",
        "x = _double(torch.ones(1))",
    ],
    "seaborn_plots": [
        "import pandas as pd, seaborn as sns\n_d = pd.DataFrame({'a': [1, 2, 4], 'b': [2, 1, 3]})",
        "x = [bar.get_height() for bar in sns.histplot(_d, x='a').patches]",
        "y = sns.pairplot(_d).axes.shape",
        "z = sns.heatmap(_d.corr()).collections[0].get_array()",
    ],
}
