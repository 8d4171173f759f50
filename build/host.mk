# Event names, CPU lists, processes and the doctor.
