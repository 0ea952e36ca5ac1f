project('consumer', 'c', 'cpp', default_options: ['werror=true'])
vptrsan = dependency('vptrsan')
session = shared_library('session', 'session.cpp', dependencies: vptrsan)
executable('server', 'main.c', link_with: session, dependencies: vptrsan, install: true)
