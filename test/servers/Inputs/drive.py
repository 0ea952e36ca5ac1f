"""Starts ./server and takes it through the steps on the command line.

A step of letters is a series of requests. `!COMMAND` runs a shell command, with the server's id in
$PID. `+COMMAND` runs one while three clients load the server. `kill=N` sends a signal.
"""

import os
import signal
import socket
import subprocess
import sys
import threading


def connect():
    client = socket.socket(socket.AF_UNIX)
    client.connect("socket")
    return client.makefile("rwb", buffering=0)


def ask(client, request):
    client.write(request.encode())
    return client.readline().split()


def under_load(action):
    """Returns the number of requests that were answered while `action` ran."""
    done, answers = threading.Event(), []

    def load():
        client = connect()
        while not done.is_set():
            answers.append(len(ask(client, "x")) == 3)

    threads = [threading.Thread(target=load) for _ in range(3)]
    for thread in threads:
        thread.start()
    try:
        action()
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert answers and all(answers)
    return len(answers)


def main():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    server = subprocess.Popen(["./server"], stdout=subprocess.PIPE)
    try:
        assert server.stdout.readline() == b"ready\n"
        client, sent, answer = connect(), 0, []
        os.environ["PID"] = str(server.pid)
        for step in sys.argv[1:]:
            if step[0] == "!":
                subprocess.run(step[1:], shell=True, check=True)
            elif step[0] == "+":
                sent += under_load(lambda: subprocess.run(step[1:], shell=True, check=True))
            elif step.startswith("kill="):
                server.send_signal(int(step[5:]))
                answer = []
            else:
                for request in step:
                    answer = ask(client, request)
                    sent += 1
        if answer:
            print(f"lost: {sent - int(answer[0])}, failed: {int(answer[1])},",
                  f"signals: {int(answer[2])}")
        else:
            print("status:", server.wait(60))
    finally:
        server.kill()


main()
